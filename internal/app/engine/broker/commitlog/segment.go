package commitlog

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sort"
	"strconv"
	"strings"
)

const (
	segmentSuffix = ".dat"
	// indexInterval is how many bytes lie between two entries of an index, and so how many a read may waste.
	indexInterval = 16 << 10
)

// segment is one file of batches. No batch in it has an offset below its base, which is the file's name.
type segment struct {
	path string
	base int64
	// contents is nil until the file has been scanned.
	*contents
}

// contents is what a scan of a segment finds. It is never stored, so it cannot disagree with the file.
type contents struct {
	size int64
	// next is the offset after the last batch.
	next int64
	// The times of the first batch and of the newest, in Unix milliseconds.
	firstTimestamp, maxTimestamp int64
	index                        []indexEntry
}

// indexEntry describes the batches before a position in the file: the offset after them, and their newest time.
type indexEntry struct{ position, offset, maxTimestamp int64 }

func segmentAt(dir string, base int64) *segment {
	return &segment{path: filepath.Join(dir, strconv.FormatInt(base, 10)+segmentSuffix), base: base}
}

func emptySegmentAt(dir string, base int64) *segment {
	s := segmentAt(dir, base)
	s.contents = &contents{next: base}
	return s
}

// findSegments lists a folder's segments in order, and deletes what an interrupted rewrite left.
func findSegments(dir string) ([]*segment, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var segments []*segment
	for _, entry := range entries {
		name, isSegment := strings.CutSuffix(entry.Name(), segmentSuffix)
		base, err := strconv.ParseInt(name, 10, 64)
		switch {
		case isSegment && err == nil:
			segments = append(segments, segmentAt(dir, base))
		case strings.HasPrefix(name, "."):
			if err := os.RemoveAll(filepath.Join(dir, entry.Name())); err != nil {
				return nil, err
			}
		}
	}
	sort.Slice(segments, func(i, j int) bool { return segments[i].base < segments[j].base })
	return segments, nil
}

// add takes note of a batch that follows the others in the file.
func (c *contents) add(b batch) {
	if c.size == 0 {
		c.firstTimestamp = b.maxTimestamp()
	}
	if c.size == 0 || c.size-c.index[len(c.index)-1].position >= indexInterval {
		c.index = append(c.index, indexEntry{position: c.size, offset: c.next, maxTimestamp: c.maxTimestamp})
	}
	c.size += int64(len(b))
	c.next = b.nextOffset()
	c.maxTimestamp = max(c.maxTimestamp, b.maxTimestamp())
}

// span returns the part of the file to read for about maxBytes from an offset below next.
// It holds the first batch that reaches the offset, and may begin before it.
func (c *contents) span(offset int64, maxBytes int) (from, to int64) {
	after := sort.Search(len(c.index), func(i int) bool { return c.index[i].offset > offset })
	from = c.index[max(after-1, 0)].position
	end := sort.Search(len(c.index), func(i int) bool { return c.index[i].position > from+int64(maxBytes) })
	if end == len(c.index) {
		return from, c.size
	}
	return from, c.index[end].position
}

// offsetBefore returns an offset below which every record is older than a time.
func (c *contents) offsetBefore(timestampMs int64) int64 {
	after := sort.Search(len(c.index), func(i int) bool { return c.index[i].maxTimestamp >= timestampMs })
	return c.index[max(after-1, 0)].offset
}

// read returns whole batches from an offset below next, or errDamaged.
func (s *segment) read(offset int64, maxBytes int) ([]byte, error) {
	file, err := os.Open(s.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	from, to := s.span(offset, maxBytes)
	data := make([]byte, to-from)
	if _, err := file.ReadAt(data, from); err != nil {
		return nil, errors.Join(errDamaged, err)
	}
	var skipped, whole int
	for b := range batchesIn(data) {
		whole += len(b)
		if b.nextOffset() <= offset {
			skipped += len(b)
		}
	}
	if whole < len(data) {
		return nil, errDamaged
	}
	return data[skipped:], nil
}

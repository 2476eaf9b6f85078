package commitlog

import (
	"bytes"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"
)

var errDamaged = errors.New("the segment is damaged")

// Verify reads every segment now, and repairs those that are damaged. Otherwise a segment
// is scanned only when it is first read.
func (l *Log) Verify() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, s := range l.segments {
		if _, err := l.scan(s, nil); err != nil {
			return err
		}
	}
	return nil
}

// scan reads a segment that has not been read yet, and repairs it if it is damaged.
// It returns the number of bytes that were lost after the last whole batch. Visit may be nil.
func (l *Log) scan(s *segment, visit func(batch)) (tornBytes int64, err error) {
	if s.contents != nil {
		return 0, nil
	}
	data, err := os.ReadFile(s.path)
	if err != nil {
		return 0, err
	}
	batches, tornBytes, isDamaged := salvage(data, l.rangeOf(s))
	if isDamaged {
		if err := l.replaceDamaged(s, data, slices.Concat(batches...)); err != nil {
			return 0, err
		}
	}
	found := &contents{next: s.base}
	for _, b := range batches {
		found.add(b)
		if visit != nil {
			visit(b)
		}
	}
	s.contents = found
	return tornBytes, nil
}

// offsetRange is where a segment's offsets may lie.
type offsetRange struct {
	base int64
	// nextBase is where the following segment begins. For the last segment it is zero.
	nextBase int64
	// limit is above every offset. It is not nextBase, which a compaction that was cut short may reach past.
	limit int64
}

func (l *Log) rangeOf(s *segment) offsetRange {
	following := l.segments[slices.Index(l.segments, s)+1:]
	if len(following) == 0 {
		return offsetRange{base: s.base, limit: math.MaxInt64}
	}
	return offsetRange{base: s.base, nextBase: following[0].base, limit: following[len(following)-1].base}
}

// salvage returns the whole batches of a segment, in order of offset.
// It puts a filler where records were lost, unless they were the last of the log.
func salvage(data []byte, offsets offsetRange) (batches []batch, tornBytes int64, isDamaged bool) {
	found := slices.Collect(batchesIn(data))
	next := offsets.base
	position := 0
	markLoss := func(until int64) {
		isDamaged = true
		if next < until {
			batches = append(batches, newFiller(next, time.Now()))
			next++
		}
	}
	for i, b := range found {
		if !bytes.HasPrefix(data[position:], b) {
			position += bytes.Index(data[position:], b)
			markLoss(b.firstOffset())
		}
		position += len(b)
		following := offsets.limit
		if i+1 < len(found) {
			following = found[i+1].firstOffset()
		}
		// The checksum does not cover a batch's offset, so a wrong one shows only by being out of order.
		if b.firstOffset() < next || (b.firstOffset() > next && b.nextOffset() > following) {
			isDamaged = true
			b = slices.Clone(b)
			b.setFirstOffset(next)
		}
		batches = append(batches, b)
		next = b.nextOffset()
	}
	tornBytes = int64(len(data) - position)
	if tornBytes > 0 {
		markLoss(offsets.nextBase)
	}
	return batches, tornBytes, isDamaged
}

// replaceDamaged saves a copy of a damaged segment, and then writes the repaired one in its place.
func (l *Log) replaceDamaged(s *segment, damaged, repaired []byte) error {
	if err := os.MkdirAll(l.opts.DamageDir, folderMode); err != nil {
		return err
	}
	copyPath := filepath.Join(l.opts.DamageDir, filepath.Base(l.dir)+"-"+filepath.Base(s.path))
	if err := WriteFile(copyPath, damaged); err != nil {
		return err
	}
	if err := WriteFile(s.path, repaired); err != nil {
		return err
	}
	l.opts.Logger.Warn("a damaged segment was repaired, and every whole batch in it was kept",
		"segment", s.path, "copy", copyPath)
	return nil
}

// recoverTail finds where the log ends, and what its latest producers had sent.
func (l *Log) recoverTail() error {
	last := l.active()
	tornBytes, err := l.scan(last, func(b batch) { l.producers.remember(b, time.Now()) })
	if err != nil {
		return err
	}
	if last.size == 0 && len(l.segments) > 1 {
		tornBefore, err := l.scan(l.segments[len(l.segments)-2], nil)
		if err != nil {
			return err
		}
		tornBytes += tornBefore
	}
	// Readers may have seen what was lost, so its offsets must not be used again. A record takes at least a byte.
	return l.SkipTo(last.next + tornBytes)
}

// rescan repairs a segment that was damaged after it had been scanned.
func (l *Log) rescan(s *segment) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	// The damaged file is about to be replaced, so nothing more may be appended to it.
	if err := l.roll(); err != nil {
		return err
	}
	l.mu.Lock()
	s.contents = nil
	_, err := l.scan(s, nil)
	l.mu.Unlock()
	if err != nil {
		return err
	}
	// The lost batches may have been the last, and readers need a last batch to reach the end.
	return l.write(newFiller(l.active().next, time.Now()))
}

package commitlog

import (
	"errors"
	"slices"
	"sort"

	"github.com/twmb/franz-go/pkg/kerr"
)

// Bounds gives the lowest offset that can be read, and the one that the next record will get.
func (l *Log) Bounds() (start, end int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.bounds()
}

func (l *Log) bounds() (start, end int64) {
	return l.segments[0].base, l.segments[len(l.segments)-1].next
}

// Read gives about maxBytes of whole batches, beginning with the first that reaches an offset.
// It gives at least one batch, however large, unless the offset is the end.
func (l *Log) Read(offset int64, maxBytes int) ([]byte, error) {
	data, s, err := l.read(offset, maxBytes)
	if !errors.Is(err, errDamaged) {
		return data, err
	}
	if err := l.rescan(s); err != nil {
		return nil, err
	}
	data, _, err = l.read(offset, maxBytes)
	return data, err
}

// read also gives the segment that it read.
func (l *Log) read(offset int64, maxBytes int) ([]byte, *segment, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if start, end := l.bounds(); offset < start || offset > end {
		return nil, nil, kerr.OffsetOutOfRange
	}
	after := sort.Search(len(l.segments), func(i int) bool { return l.segments[i].base > offset })
	for _, s := range l.segments[after-1:] {
		if _, err := l.scan(s, nil); err != nil {
			return nil, nil, err
		}
		if s.size > 0 && offset < s.next {
			data, err := s.read(offset, maxBytes)
			return data, s, err
		}
	}
	return nil, nil, nil
}

// OffsetAt gives the offset and time of the first record that is no older than a time. Both are -1 if there is none.
// A filler counts as a record. Segments that have yet to be read are searched only until one is wholly older.
func (l *Log) OffsetAt(timestampMs int64) (offset, foundMs int64, err error) {
	offset, foundMs = -1, -1
	start, end, err := l.since(timestampMs)
	if err != nil {
		return offset, foundMs, err
	}
	errFound := errors.New("found")
	err = l.eachBatch(start, end, func(b batch) error {
		if b.maxTimestamp() < timestampMs {
			return nil
		}
		if b.isControl() {
			offset, foundMs = b.firstOffset(), b.maxTimestamp()
			return errFound
		}
		records, err := b.records()
		for _, r := range records {
			if r.timestamp >= timestampMs {
				offset, foundMs = r.offset, r.timestamp
				return errFound
			}
		}
		return err
	})
	if errors.Is(err, errFound) {
		err = nil
	}
	return offset, foundMs, err
}

// since gives the offsets between which the records from a time on lie.
func (l *Log) since(timestampMs int64) (from, to int64, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, to = l.bounds()
	from = to
	hasPassedTime := false
	for _, s := range slices.Backward(l.segments) {
		if hasPassedTime && s.contents == nil {
			continue
		}
		if _, err := l.scan(s, nil); err != nil {
			return 0, 0, err
		}
		switch {
		case s.size == 0:
		case s.maxTimestamp < timestampMs:
			hasPassedTime = true
		default:
			from = s.offsetBefore(timestampMs)
		}
	}
	return from, to, nil
}

// eachBatch visits the batches between two offsets. It holds no lock meanwhile, so appends go on.
func (l *Log) eachBatch(from, to int64, visit func(batch) error) error {
	for from < to {
		data, err := l.Read(from, MaxBatchBytes)
		if err != nil || len(data) == 0 {
			return err
		}
		for b := range batchesIn(data) {
			if b.firstOffset() >= to {
				return nil
			}
			if err := visit(b); err != nil {
				return err
			}
			from = b.nextOffset()
		}
	}
	return nil
}

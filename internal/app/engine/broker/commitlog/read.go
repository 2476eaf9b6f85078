package commitlog

import (
	"errors"
	"iter"
	"slices"
	"sort"

	"github.com/twmb/franz-go/pkg/kerr"
)

// Bounds returns the lowest offset that can be read, and the one that the next record will get.
func (l *Log) Bounds() (start, end int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.bounds()
}

func (l *Log) bounds() (start, end int64) {
	return l.segments[0].base, l.segments[len(l.segments)-1].next
}

// Read returns about maxBytes of whole batches, beginning with the first that reaches an offset.
// It returns at least one batch, however large, unless the offset is the end.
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

// read is Read without repair. It also returns the segment that it read.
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

// notFound is the protocol's offset and time for a search that finds no record.
const notFound = -1

// OffsetAt returns the offset and time of the first record that is no older than a time. Both are -1 if there is none.
// A filler counts as a record. Segments that have yet to be read are searched only until one is wholly older.
func (l *Log) OffsetAt(timestampMs int64) (offset, foundMs int64, err error) {
	start, end, err := l.rangeSince(timestampMs)
	if err != nil {
		return notFound, notFound, err
	}
	for b, err := range l.batches(start, end) {
		if err != nil {
			return notFound, notFound, err
		}
		if b.maxTimestamp() < timestampMs {
			continue
		}
		if b.isControl() {
			return b.firstOffset(), b.maxTimestamp(), nil
		}
		records, err := b.records()
		if err != nil {
			return notFound, notFound, err
		}
		for _, r := range records {
			if r.timestamp >= timestampMs {
				return r.offset, r.timestamp, nil
			}
		}
	}
	return notFound, notFound, nil
}

// rangeSince returns the offsets between which the records from a time on lie.
func (l *Log) rangeSince(timestampMs int64) (from, to int64, err error) {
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

// batches yields the batches between two offsets, and ends after an error. It holds no lock
// between reads, so appends go on.
func (l *Log) batches(from, to int64) iter.Seq2[batch, error] {
	return func(yield func(batch, error) bool) {
		for next := from; next < to; {
			data, err := l.Read(next, MaxBatchBytes)
			if err != nil {
				yield(nil, err)
				return
			}
			if len(data) == 0 {
				return
			}
			for b := range batchesIn(data) {
				if b.firstOffset() >= to || !yield(b, nil) {
					return
				}
				next = b.nextOffset()
			}
		}
	}
}

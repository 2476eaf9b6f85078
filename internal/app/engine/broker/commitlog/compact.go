package commitlog

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/google/renameio/v2"
)

// minCompactionGrowth keeps a small log from being rewritten each time that it doubles.
const minCompactionGrowth = 1 << 20

// compactionState is what the last compaction left. Its zero value makes one due.
type compactionState struct {
	at        time.Time
	end, size int64
	// revisitAt is when a record that had to be kept may go, or zero if there is none.
	revisitAt time.Time
}

// isDue reports whether to compact: once the log has doubled, so that the work stays in proportion
// to what was appended, or else after MaxCompactionLag.
func (last compactionState) isDue(policy Policy, now time.Time, end, size int64) bool {
	if end == last.end && (last.revisitAt.IsZero() || now.Before(last.revisitAt)) {
		return false
	}
	hasDoubled := size-last.size >= max(last.size, minCompactionGrowth)
	return hasDoubled || now.Sub(last.at).Abs() >= policy.MaxCompactionLag
}

// compact rewrites all that was appended so far without the records that later ones replaced.
func (l *Log) compact(ctx context.Context, policy Policy, now time.Time) error {
	_, end := l.Bounds()
	if !l.compaction.isDue(policy, now, end, l.scannedSize()) {
		return nil
	}
	sealed, end, err := l.sealAll()
	if err != nil || len(sealed) == 0 {
		return err
	}
	c := &compactor{log: l, policy: policy, now: now, end: end, latest: map[string]int64{}}
	if err := c.findLatest(ctx, sealed[0].base); err != nil {
		return err
	}
	// The oldest go first, so that a tombstone is never removed before the record that it deletes.
	for len(sealed) > 0 {
		count, until := l.nextRun(sealed, end)
		if err := c.rewrite(ctx, sealed[:count], until); err != nil {
			return err
		}
		sealed = sealed[count:]
	}
	l.compaction = compactionState{at: now, end: end, size: l.scannedSize(), revisitAt: c.revisitAt}
	return nil
}

func (l *Log) scannedSize() (size int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, s := range l.segments {
		if s.contents != nil {
			size += s.size
		}
	}
	return size
}

// sealAll begins a new segment. It returns the others, and the offset at which they end.
func (l *Log) sealAll() (sealed []*segment, end int64, err error) {
	l.writing.Lock()
	defer l.writing.Unlock()
	if err := l.roll(); err != nil {
		return nil, 0, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	last := len(l.segments) - 1
	return slices.Clone(l.segments[:last]), l.segments[last].base, nil
}

// nextRun says how many of the first segments fit into one, and the offset at which they end.
func (l *Log) nextRun(sealed []*segment, end int64) (count int, until int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var size int64
	for i, s := range sealed {
		if s.contents != nil {
			size += s.size
		}
		if i > 0 && size > segmentBytes {
			return i, s.base
		}
	}
	return len(sealed), end
}

// replace puts a new file in the place of a run of segments. If that is cut short, the later segments
// remain beside it. They still hold every record in their own range, so readers miss nothing.
func (l *Log) replace(run []*segment, file *renameio.PendingFile, merged *contents) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := file.CloseAtomicallyReplace(); err != nil {
		return err
	}
	run[0].contents = merged
	if err := syncFolder(l.dir); err != nil {
		return err
	}
	for _, old := range run[1:] {
		if err := os.Remove(old.path); err != nil {
			return err
		}
		l.segments = slices.DeleteFunc(l.segments, func(s *segment) bool { return s == old })
	}
	return nil
}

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

// isDue is true once the log has doubled, so that the work stays in proportion to what was appended.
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

// sealAll begins a new segment. It gives the others, and the offset at which they end.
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
// remain beside it. They hold all that it holds of their offsets, so readers miss nothing.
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

// compactor is one compaction of a log up to an offset.
type compactor struct {
	log    *Log
	policy Policy
	now    time.Time
	end    int64
	// latest holds the offset of each key's last record.
	latest    map[string]int64
	revisitAt time.Time
}

func (c *compactor) findLatest(ctx context.Context, start int64) error {
	return c.log.eachBatch(start, c.end, func(b batch) error {
		records, _ := b.records() // A batch that cannot be decoded replaces nothing, and is kept as it is.
		for _, r := range records {
			if !c.mustWait(r, c.policy.MinCompactionLag) {
				c.latest[string(r.Key)] = r.offset
			}
		}
		return ctx.Err()
	})
}

// keeps always keeps the log's last record, by which readers know that they have reached the end.
func (c *compactor) keeps(r record) bool {
	switch {
	case r.Key == nil || r.offset == c.end-1 || c.mustWait(r, c.policy.MinCompactionLag):
		return true
	case c.latest[string(r.Key)] != r.offset:
		return false
	default:
		return !r.isTombstone() || c.mustWait(r, c.policy.TombstoneLife)
	}
}

// keepsFiller keeps the mark of a loss for as long as that of a deletion.
func (c *compactor) keepsFiller(b batch) bool {
	filler := record{offset: b.firstOffset(), timestamp: b.maxTimestamp()}
	return filler.offset == c.end-1 || c.mustWait(filler, c.policy.TombstoneLife)
}

// mustWait reports whether a record is unread or under an age, and notes when to look at it again.
// Leaving unread records alone lets a reader see repeats in the order that they were produced.
func (c *compactor) mustWait(r record, age time.Duration) bool {
	until := time.UnixMilli(r.timestamp).Add(age)
	if r.offset < c.policy.Unread && (age == 0 || !c.now.Before(until)) {
		return false
	}
	if c.revisitAt.IsZero() || until.Before(c.revisitAt) {
		c.revisitAt = until
	}
	return true
}

// rewrite merges what is kept of a run of segments into the first of them.
func (c *compactor) rewrite(ctx context.Context, run []*segment, until int64) error {
	out := &segmentBuilder{contents: &contents{next: run[0].base}}
	next := run[0].base
	err := c.log.eachBatch(next, until, func(b batch) error {
		records, err := b.records()
		if err != nil || (b.isControl() && b.firstOffset() >= next && c.keepsFiller(b)) {
			out.addBatch(b)
		}
		for _, r := range records {
			// A batch from a rewrite that was cut short may reach beyond either end.
			if r.offset >= next && r.offset < until && c.keeps(r) {
				out.addRecord(r)
			}
		}
		next = b.nextOffset()
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	out.flush()

	file, err := renameio.NewPendingFile(run[0].path, renameio.WithTempDir(c.log.dir), renameio.WithPermissions(fileMode))
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // The next start deletes what is left.
	if _, err := file.Write(out.data); err != nil {
		return err
	}
	// Syncing here leaves little to wait for while readers are locked out.
	if err := file.Sync(); err != nil {
		return err
	}
	return c.log.replace(run, file, out.contents)
}

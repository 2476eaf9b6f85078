package commitlog

import (
	"context"
	"time"

	"github.com/google/renameio/v2"
)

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
	for b, err := range c.log.batches(start, c.end) {
		if err != nil {
			return err
		}
		records, _ := b.records() // A batch that cannot be decoded replaces nothing, and is kept as it is.
		for _, r := range records {
			if !c.mustWait(r, c.policy.MinCompactionLag) {
				c.latest[string(r.Key)] = r.offset
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// keeps reports whether a record survives the compaction. The log's last record always does,
// since readers know by it that they have reached the end.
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

// keepsFiller reports whether a filler survives the compaction. A filler is kept as long as a tombstone.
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
	for b, err := range c.log.batches(run[0].base, until) {
		if err != nil {
			return err
		}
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
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	out.flush()

	options := []renameio.Option{renameio.WithTempDir(c.log.dir), renameio.WithPermissions(fileMode)}
	file, err := renameio.NewPendingFile(run[0].path, options...)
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

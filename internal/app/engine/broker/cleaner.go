package broker

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/retry"
)

// joinGrace is how long after the broker's start a group without members is still expected to come back.
const joinGrace = time.Hour

// runCleaner applies retention and compaction to every log, at once and then regularly, until ctx ends.
func (b *broker) runCleaner(ctx context.Context) {
	for {
		for _, t := range b.topics.all() {
			if err := b.clean(ctx, t); err != nil && ctx.Err() == nil {
				b.warnOfDisk(err)
			}
		}
		if retry.Sleep(ctx, cmp.Or(b.CleanEvery, time.Minute)) != nil {
			return
		}
	}
}

// clean applies a topic's policy to every partition, even after a failure, and returns the first error.
func (b *broker) clean(ctx context.Context, t topic) (err error) {
	policy, err := t.Configs.policy()
	if err != nil {
		return err
	}
	for id, log := range t.logs {
		policy.Unread = b.lowestUnread(partition{t.Name, int32(id)})
		err = cmp.Or(err, log.Clean(ctx, policy, time.Now()))
	}
	return err
}

// lowestUnread returns the first offset that a group in use has yet to read. Records are kept for such a group past
// their retention, so that nothing is lost when ClickHouse was down, or the whole stack was off, for a long time.
func (b *broker) lowestUnread(p partition) int64 {
	commits := b.offsets.all()
	withMembers := b.groups.Names()
	hasJustStarted := time.Since(b.startedAt) < joinGrace
	lowest := int64(math.MaxInt64)
	for key := range commits {
		if key.topic == p.topic && (hasJustStarted || slices.Contains(withMembers, key.group)) {
			// A group that reads the topic, and has no commit for this partition, is at its start.
			lowest = min(lowest, commits[commitKey{key.group, p}].Offset)
		}
	}
	return lowest
}

package pipeline

import (
	"context"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
)

// Recovery is what a Stage does, beyond rewinding, when a server has lost data.
type Recovery struct {
	// Replay says that reading the input from its start rebuilds all that the stage keeps.
	// Without it, a stage whose state is gone stops.
	Replay bool
	// Rewinding, if set, runs before the stage reads again what Redis has lost. It must be idempotent.
	Rewinding func(ctx context.Context) error
	// Truncated, if set, runs before the stage goes on in a log that has lost its tail. It must be idempotent.
	Truncated func(ctx context.Context, cut Truncation) error
}

// prepare runs the hooks that an assignment calls for.
func (r Recovery) prepare(
	ctx context.Context, logs map[int32]logBounds, marks map[int32]Bookmark, cut Truncation,
) error {
	if r.Truncated != nil && !cut.IsZero() {
		if err := r.Truncated(ctx, cut); err != nil {
			return err
		}
	}
	for id, log := range logs {
		if r.Rewinding != nil && log.hasCommitPast(marks[id].Offset) {
			return r.Rewinding(ctx)
		}
	}
	return nil
}

// Truncation says that a topic has lost records, and gives their offsets to new ones.
type Truncation struct {
	p *Pipeline
	// from holds the first such offset of each partition that is affected.
	from map[int32]int64
}

// Covers reports whether the record that once had an offset may be lost.
// The route is what the topic is partitioned by: an id in decimal, or a store.
func (t Truncation) Covers(route string, offset int64) bool {
	from, affected := t.from[t.p.partitionFor(route)]
	return affected && offset >= from
}

// IsZero reports whether nothing is lost.
func (t Truncation) IsZero() bool { return len(t.from) == 0 }

func bookmarkOf(checkpoint *state.Checkpoint) Bookmark {
	return Bookmark{LogID: checkpoint.GetLogId(), Offset: checkpoint.GetOffset(), NewestMs: checkpoint.GetNewestRecordMs()}
}

// resume picks up where the last owners stopped. Redis, not the group's commit, says where that is.
func (w *stageWorker[E]) resume(ctx context.Context, offsets map[int32]kgo.Offset, recovery Recovery) error {
	c := w.consumer
	logs, err := c.p.boundsOf(ctx, w.stage.Input.name, commitsOf(offsets))
	if err != nil {
		return err
	}
	taken, marks := map[int32]*partition{}, map[int32]Bookmark{}
	for id, log := range logs {
		pt := newPartition(c, id)
		if err := pt.open(ctx, log, recovery); err != nil {
			return err
		}
		taken[id], marks[id] = pt, bookmarkOf(pt.saved.checkpoint)
	}
	cuts, err := c.p.truncations(ctx, c.topic, marks)
	if err != nil {
		return err
	}
	if err := recovery.prepare(ctx, logs, marks, Truncation{p: c.p, from: cuts}); err != nil {
		return err
	}
	for id, pt := range taken {
		log := logs[id]
		cut, isCut := cuts[id]
		if isCut {
			c.warnOfTruncation(id, marks[id].Offset, cut)
			pt.saved.checkpoint.Offset = max(cut, log.start)
		}
		pt.seek(log, isCut)
		if isCut || log.committed > log.end {
			c.commitBack(id, pt.position)
		}
		w.owned[id] = pt
		// Reading one finished record again brings a commit that was lost up to date.
		offsets[id] = kgo.NewOffset().At(min(pt.position, max(pt.position-1, log.committed, log.start)))
	}
	return nil
}

// open loads the partition's state, and refuses one that does not belong with the log.
func (pt *partition) open(ctx context.Context, log logBounds, recovery Recovery) error {
	loaded, outbox, err := pt.store.load(ctx)
	if err != nil {
		return err
	}
	switch {
	case loaded.version == 0 && log.committed > 0 && !recovery.Replay:
		return fmt.Errorf("%w: Redis has no state for partition %d, which was read up to offset %d; "+
			"point redis.addresses at the Redis that this broker was used with or, if that is lost, "+
			"run `pricetide restore`", errDiverged, pt.id, log.committed)
	case loaded.version > 0 && loaded.checkpoint.GetLogId() != log.id:
		return fmt.Errorf("%w: topic %s lacks records that Redis has seen; "+
			"point kafka.brokers at the broker that this Redis was used with or, if that is lost, "+
			"run `pricetide restore --new-broker`", errDiverged, pt.consumer.topic)
	}
	pt.saved = loaded
	return pt.flush(ctx, outbox)
}

// seek sets the position by the checkpoint, which the next save stores as it is adjusted here.
func (pt *partition) seek(log logBounds, isCut bool) {
	checkpoint := pt.saved.checkpoint
	logger := pt.consumer.p.Logger().With("stage", pt.consumer.stage, "partition", pt.id)
	if pt.saved.version > 0 && !isCut && log.hasCommitPast(checkpoint.GetOffset()) {
		logger.Warn("Redis was restored or lost recent writes, so the stage rewinds",
			"from", log.committed, "to", checkpoint.GetOffset())
		// The lost sequence numbers were used, and readers would skip whatever took them next.
		checkpoint.Origin = ident.New()
	}
	if pt.saved.version > 0 && checkpoint.GetOffset() < log.start {
		logger.Warn("records expired before the stage read them", "records", log.start-checkpoint.GetOffset())
	}
	pt.position, pt.end = max(checkpoint.GetOffset(), log.start), log.end
	checkpoint.LogId, checkpoint.Offset = log.id, pt.position
	if checkpoint.GetNewestRecordMs() == 0 && pt.position > log.start {
		checkpoint.NewestRecordMs = time.Now().UnixMilli()
	}
}

func (c *consumer) warnOfTruncation(partition int32, from, to int64) {
	c.p.Logger().Warn("the broker lost records that the stage had read, so the stage goes on from what is left",
		"stage", c.stage, "partition", partition, "from", from, "to", to)
}

// commitBack replaces a commit that lies among lost records, and would hide the stage's lag.
func (c *consumer) commitBack(partition int32, next int64) {
	last := &kgo.Record{Topic: c.topic, Partition: partition, Offset: next - 1, LeaderEpoch: -1}
	c.session.Load().uncommitted[partition] = last
}

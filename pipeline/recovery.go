package pipeline

import (
	"context"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/pipeline/internal/checkpoint"
)

// Recovery is what a Stage does when a server has lost data, beyond rewinding, which every Stage does.
type Recovery struct {
	// Replay says that reading the input from its start rebuilds all that the stage keeps.
	// Without it, a stage whose state is gone stops.
	Replay bool
	// Rewinding, if set, runs before the stage reads again the records whose effects Redis has lost.
	// It must be idempotent.
	Rewinding func(ctx context.Context) error
	// Truncated, if set, runs before the stage goes on in a topic that has lost its newest records.
	// It must be idempotent.
	Truncated func(ctx context.Context, lost Truncation) error
}

// runHooks runs the hooks that newly assigned partitions call for.
func (r Recovery) runHooks(
	ctx context.Context, logs map[int32]logBounds, bookmarks map[int32]Bookmark, lost Truncation,
) error {
	if r.Truncated != nil && !lost.IsZero() {
		if err := r.Truncated(ctx, lost); err != nil {
			return err
		}
	}
	for id, log := range logs {
		if r.Rewinding != nil && log.hasCommitPast(bookmarks[id].Offset) {
			return r.Rewinding(ctx)
		}
	}
	return nil
}

// assign resumes partitions where their last owners stopped. Redis, not the group's commit, says where that is.
func (w *stageWorker[E]) assign(ctx context.Context, offsets map[int32]kgo.Offset) error {
	c := w.consumer
	logs, err := c.p.boundsOf(ctx, c.input, commitsOf(offsets))
	if err != nil {
		return err
	}
	assigned := map[int32]*partition{}
	bookmarks := map[int32]Bookmark{}
	for id, log := range logs {
		pt := newPartition(c, id)
		if err := pt.open(ctx, log, w.stage.Recovery); err != nil {
			return err
		}
		assigned[id] = pt
		bookmarks[id] = bookmarkOf(pt.saved)
	}
	lost, err := c.p.findTruncation(ctx, c.input, bookmarks)
	if err != nil {
		return err
	}
	if err := w.stage.Recovery.runHooks(ctx, logs, bookmarks, lost); err != nil {
		return err
	}
	for id, pt := range assigned {
		log := logs[id]
		firstLost, isTruncated := lost.firstLost[id]
		if isTruncated {
			c.warnOfTruncation(id, bookmarks[id].Offset, firstLost)
			pt.saved.Checkpoint.Offset = max(firstLost, log.start)
		}
		pt.seek(log, isTruncated)
		if isTruncated || log.committed > log.end {
			c.moveCommitBack(id, pt.position)
		}
		w.owned[id] = pt
		// If the last commit was lost, reading one finished record again brings the group up to date.
		readFrom := min(pt.position, max(pt.position-1, log.committed, log.start))
		offsets[id] = kgo.NewOffset().At(readFrom)
	}
	return nil
}

// open loads the partition's state, and refuses a state that does not belong with the log.
func (pt *partition) open(ctx context.Context, log logBounds, recovery Recovery) error {
	loaded, outbox, err := pt.storage.Load(ctx)
	if err != nil {
		return err
	}
	switch {
	case loaded.Version == 0 && log.committed > 0 && !recovery.Replay:
		return fmt.Errorf("%w: Redis has no state for partition %d, which was read up to offset %d; "+
			"point redis.addresses at the Redis that this broker was used with or, if that is lost, "+
			"run `pricetide restore`", checkpoint.ErrDiverged, pt.id, log.committed)
	case loaded.Version > 0 && loaded.Checkpoint.GetLogId() != log.logID:
		return fmt.Errorf("%w: topic %s lacks records that Redis has seen; "+
			"point kafka.brokers at the broker that this Redis was used with or, if that is lost, "+
			"run `pricetide restore --new-broker`", checkpoint.ErrDiverged, pt.consumer.topic)
	}
	pt.saved = loaded
	return pt.flush(ctx, outbox)
}

// seek sets the position from the checkpoint. It adjusts the checkpoint in memory, and the next save stores that.
func (pt *partition) seek(log logBounds, isTruncated bool) {
	current := pt.saved.Checkpoint
	wasSaved := pt.saved.Version > 0
	logger := pt.consumer.p.Logger().With("stage", pt.consumer.stage, "partition", pt.id)
	if wasSaved && !isTruncated && log.hasCommitPast(current.GetOffset()) {
		logger.Warn("Redis was restored or lost recent writes, so the stage rewinds",
			"from", log.committed, "to", current.GetOffset())
		// The lost batches used sequence numbers of the old origin, so readers would skip outputs that reused them.
		current.Origin = ident.New()
	}
	if wasSaved && current.GetOffset() < log.start {
		logger.Warn("records expired before the stage read them", "records", log.start-current.GetOffset())
	}
	pt.position = max(current.GetOffset(), log.start)
	pt.end = log.end
	current.LogId = log.logID
	current.Offset = pt.position
	if current.GetNewestRecordMs() == 0 && pt.position > log.start {
		current.NewestRecordMs = time.Now().UnixMilli()
	}
}

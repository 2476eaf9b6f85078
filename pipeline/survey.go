package pipeline

import (
	"context"
	"errors"
	"fmt"

	"github.com/pricetide/pricetide/pipeline/internal/checkpoint"
)

// Survey is how a Stage's state in Redis compares with its input on the broker.
// It shows which of the two servers has lost data: [Topic.Restore] repairs Redis's loss, and Rebase the broker's.
type Survey struct {
	// Stateless says that a partition which was read has no state.
	Stateless bool
	// Behind says that Redis lacks batches that were committed, or has a checkpoint that cannot be decoded.
	Behind bool
	// Foreign says that the state is about another log: the topic was created anew, or is another broker's.
	Foreign bool
	// Empty says that the topic has never had a record.
	Empty bool
	// Lost is what the stage has read and the topic no longer has. For a foreign state that is everything.
	Lost Truncation

	stage, input, logID string
}

// Survey compares the state of a stage that reads this topic with the topic. The stage may be running.
func (t Topic[E]) Survey(ctx context.Context, p *Pipeline, stage string) (Survey, error) {
	// A running stage reads, then saves, then commits. Asking in the reverse order never shows a false loss.
	commits, err := p.broker.Commits(ctx, stage, t.Name())
	if err != nil {
		return Survey{}, err
	}
	bookmarks, anyUnreadable, err := p.savedBookmarks(ctx, stage)
	if err != nil {
		return Survey{}, err
	}
	logs, err := p.boundsOf(ctx, t.Name(), commits)
	if err != nil {
		return Survey{}, err
	}
	lost, err := p.findTruncation(ctx, t.Name(), bookmarks)
	if err != nil {
		return Survey{}, err
	}

	survey := Survey{
		Behind: anyUnreadable,
		Empty:  true,
		Lost:   lost,
		stage:  stage,
		input:  t.Name(),
		logID:  logs[0].logID,
	}
	for id, log := range logs {
		bookmark, hasState := bookmarks[id]
		survey.Empty = survey.Empty && log.end == 0
		switch {
		case !hasState:
			survey.Stateless = survey.Stateless || log.committed > 0
		case bookmark.LogID != log.logID:
			survey.Foreign = true
		case bookmark.Offset == log.start && bookmark.NewestMs == 0:
			// A restore moved the checkpoint to the start on purpose, for the stage to read the topic again.
		case !lost.affects(id) && log.hasCommitPast(bookmark.Offset):
			survey.Behind = true
		}
	}
	if survey.Foreign {
		survey.Lost = p.FullTruncation()
	}
	return survey, nil
}

// IsForeign gives only the Foreign of a [Survey], with fewer requests.
func (t Topic[E]) IsForeign(ctx context.Context, p *Pipeline, stage string) (bool, error) {
	bookmarks, _, err := p.savedBookmarks(ctx, stage)
	if err != nil || len(bookmarks) == 0 {
		return false, err
	}
	logID, err := p.broker.LogID(ctx, t.Name())
	if err != nil {
		return false, err
	}
	for _, bookmark := range bookmarks {
		if bookmark.LogID != logID {
			return true, nil
		}
	}
	return false, nil
}

// savedBookmarks gives how far a stage has read each partition that has a readable checkpoint.
func (p *Pipeline) savedBookmarks(
	ctx context.Context, stage string,
) (bookmarks map[int32]Bookmark, anyUnreadable bool, err error) {
	bookmarks = map[int32]Bookmark{}
	for id := range p.broker.Partitions() {
		saved, _, err := p.storage(stage, id).Load(ctx)
		switch {
		case errors.Is(err, checkpoint.ErrUnreadable):
			anyUnreadable = true
		case err != nil:
			return nil, false, err
		case saved.Version > 0:
			bookmarks[id] = bookmarkOf(saved)
		}
	}
	return bookmarks, anyUnreadable, nil
}

// Rebase makes the surveyed stage keep its state and go on from the first lost offset of each partition.
// The stage must not be running.
func (s Survey) Rebase(ctx context.Context, p *Pipeline) error {
	c := p.newConsumer(s.stage, s.input)
	for id, offset := range s.Lost.firstLost {
		pt := newPartition(c, id)
		err := pt.reload(ctx)
		if errors.Is(err, checkpoint.ErrUnreadable) {
			continue // Only a restore can replace this checkpoint.
		}
		if err != nil {
			return err
		}
		pt.saved.Checkpoint.Offset = offset
		pt.saved.Checkpoint.LogId = s.logID
		tx, err := pt.begin(ctx)
		if err != nil {
			return err
		}
		if err := pt.commit(ctx, tx, nil); err != nil {
			return fmt.Errorf("rebase stage %s: %w", s.stage, err)
		}
	}
	return nil
}

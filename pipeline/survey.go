package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
)

// Survey is how a Stage's state in Redis compares with its input on the broker.
type Survey struct {
	// Stateless says that a partition which was read has no state.
	Stateless bool
	// Behind says that Redis lacks batches that were committed, or cannot tell which it has.
	Behind bool
	// Foreign says that the state is about another incarnation of the topic.
	Foreign bool
	// Empty says that the topic has never had a record.
	Empty bool
	// Lost is what the stage has read and the topic no longer has. For a foreign state that is everything.
	Lost Truncation

	stage, topic, logID string
}

// Survey compares the state of a stage that reads this topic with the topic. The stage may be running.
func (t Topic[E]) Survey(ctx context.Context, p *Pipeline, stage string) (Survey, error) {
	// Commits follow saves and saves follow records, so reading in this order never shows a loss that is none.
	commits, err := p.commits(ctx, stage, t.name)
	if err != nil {
		return Survey{}, err
	}
	marks, unreadable, err := p.bookmarksOf(ctx, stage)
	if err != nil {
		return Survey{}, err
	}
	logs, err := p.boundsOf(ctx, t.name, commits)
	if err != nil {
		return Survey{}, err
	}
	cuts, err := p.truncations(ctx, p.opts.TopicPrefix+t.name, marks)
	if err != nil {
		return Survey{}, err
	}

	survey := Survey{
		Behind: unreadable, Empty: true, Lost: Truncation{p: p, from: cuts},
		stage: stage, topic: t.name, logID: logs[0].id,
	}
	for id, log := range logs {
		mark, hasState := marks[id]
		_, isCut := cuts[id]
		survey.Empty = survey.Empty && log.end == 0
		switch {
		case !hasState:
			survey.Stateless = survey.Stateless || log.committed > 0
		case mark.LogID != log.id:
			survey.Foreign = true
		case mark.Offset == log.start && mark.NewestMs == 0:
			// A restore put it there, to read the topic again.
		case !isCut && log.hasCommitPast(mark.Offset):
			survey.Behind = true
		}
	}
	if survey.Foreign {
		survey.Lost = p.Everything()
	}
	return survey, nil
}

// IsForeign is the Foreign of a Survey, at less cost.
func (t Topic[E]) IsForeign(ctx context.Context, p *Pipeline, stage string) (bool, error) {
	marks, _, err := p.bookmarksOf(ctx, stage)
	if err != nil || len(marks) == 0 {
		return false, err
	}
	logID, err := p.LogID(ctx, t.name)
	if err != nil {
		return false, err
	}
	for _, mark := range marks {
		if mark.LogID != logID {
			return true, nil
		}
	}
	return false, nil
}

// bookmarksOf gives the checkpoints that a stage has, and whether it also has one that cannot be decoded.
func (p *Pipeline) bookmarksOf(
	ctx context.Context, stage string,
) (marks map[int32]Bookmark, unreadable bool, err error) {
	marks = map[int32]Bookmark{}
	for id := range p.partitions {
		loaded, _, err := newStore(p, stage, id).load(ctx)
		switch {
		case errors.Is(err, errUnreadable):
			unreadable = true
		case err != nil:
			return nil, false, err
		case loaded.version > 0:
			marks[id] = bookmarkOf(loaded.checkpoint)
		}
	}
	return marks, unreadable, nil
}

// Everything is the truncation of a topic that has lost all its records.
func (p *Pipeline) Everything() Truncation {
	from := make(map[int32]int64, p.partitions)
	for id := range p.partitions {
		from[id] = 0
	}
	return Truncation{p: p, from: from}
}

// Rebase makes the surveyed stage keep its state and go on where the lost records were. It must not be running.
func (s Survey) Rebase(ctx context.Context, p *Pipeline) error {
	c := p.newConsumer(s.stage, s.topic)
	for id, offset := range s.Lost.from {
		pt := newPartition(c, id)
		err := pt.reload(ctx)
		if errors.Is(err, errUnreadable) {
			continue // Only a restore can replace it.
		}
		if err != nil {
			return err
		}
		pt.saved.checkpoint.Offset, pt.saved.checkpoint.LogId = offset, s.logID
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

// commits gives a stage's commit in each partition, or zero.
func (p *Pipeline) commits(ctx context.Context, stage, name string) (map[int32]int64, error) {
	fetched, err := p.admin.FetchOffsets(ctx, p.group(stage))
	err = cmp.Or(err, fetched.Error())
	if err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return nil, fmt.Errorf("read the commits of stage %s: %w", stage, err)
	}
	commits := make(map[int32]int64, p.partitions)
	for id := range p.partitions {
		commit, _ := fetched.Lookup(p.opts.TopicPrefix+name, id)
		commits[id] = commit.At
	}
	return commits, nil
}

// Package restore rebuilds Redis from the topics and ClickHouse, and the topics of users and watches from Redis.
// No role may be running meanwhile.
package restore

import (
	"context"
	"errors"
	"fmt"
	"time"

	chgo "github.com/ClickHouse/clickhouse-go/v2"
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/keyspace"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/dedup"
)

// markerKey is set from the first write of a restore to its last.
const markerKey = "pt:restoring"

var (
	errUnfinished = errors.New("a restore of Redis was not finished: run `pricetide restore` again")
	errNotEmpty   = errors.New("this Redis still holds pricetide's state: to rebuild it all the same, stop every role and pass --force")
	errForeign    = errors.New("the broker and Redis do not belong together: this Redis holds the state of an " +
		"installation with other topics, and each needs a Redis of its own: check redis.addresses, kafka.brokers and " +
		"kafka.topic_prefix or, if this installation's broker was lost, run `pricetide restore --new-broker`")
)

// Options say what to restore from. Config must be the one that the stages run under.
type Options struct {
	Config     config.Config
	ClickHouse *chgo.Options
	// Force first deletes what Redis holds of pricetide's.
	Force bool
}

// Report counts what was brought back.
type Report struct{ Users, Watches, Items, Told, Pending, Messages int }

func (r Report) String() string {
	return fmt.Sprintf("users (%d), watches (%d), prices (%d), what watches were told (%d), "+
		"waiting notifications (%d) and unsent messages (%d)",
		r.Users, r.Watches, r.Items, r.Told, r.Pending, r.Messages)
}

type restorer struct {
	Options
	Report
	p   *pipeline.Pipeline
	now time.Time
	// watched holds the live watches' subjects, by watch id.
	watched map[uint64]uint64
}

// Check gives an error if roles must not start, because Redis is half restored or is another installation's.
func Check(ctx context.Context, p *pipeline.Pipeline) error {
	if err := refuseForeign(ctx, p); err != nil {
		return err
	}
	unfinished, err := isUnfinished(ctx, p)
	if unfinished {
		return errUnfinished
	}
	return err
}

func isUnfinished(ctx context.Context, p *pipeline.Pipeline) (bool, error) {
	marked, err := p.Redis().Exists(ctx, markerKey).Result()
	return marked > 0, err
}

func refuseForeign(ctx context.Context, p *pipeline.Pipeline) error {
	for _, stage := range statefulStages {
		foreign, err := stage.input.IsForeign(ctx, p, stage.name)
		if err != nil {
			return err
		}
		if foreign {
			return errForeign
		}
	}
	return nil
}

// Run rebuilds Redis. It may be repeated after a failure, and never touches another installation's Redis.
func Run(ctx context.Context, p *pipeline.Pipeline, opts Options) (Report, error) {
	r := &restorer{Options: opts, p: p, now: time.Now(), watched: map[uint64]uint64{}}
	for _, step := range []func(context.Context) error{r.begin, r.users, r.watches, r.guard, r.alerts} {
		if err := step(ctx); err != nil {
			return Report{}, err
		}
	}
	// With no hashes, dedup passes each item's next reading on, and the guard knows it for the same.
	if err := pipeline.Observations.Restore(ctx, p, dedup.Name, pipeline.AtCommit(dedup.Name), nil); err != nil {
		return Report{}, err
	}
	return r.Report, p.Redis().Del(ctx, markerKey).Err()
}

func (r *restorer) begin(ctx context.Context) error {
	err := Check(ctx, r.p)
	if err == nil && !r.Force {
		// A stage that found Redis empty has stopped without saving, but others may have begun, so any table counts.
		err = keyspace.Scan(ctx, r.p.Redis(), "pt:stage:*:table:*", func([]string) error { return errNotEmpty })
	}
	if err != nil && !errors.Is(err, errUnfinished) {
		return err
	}
	if err := r.p.Redis().Set(ctx, markerKey, 1, 0).Err(); err != nil {
		return fmt.Errorf("write to Redis: %w", err)
	}
	return deleteRebuiltKeys(ctx, r.p.Redis())
}

func versioned[E proto.Message](records []pipeline.Record[E], validate func(E) error) []catalog.Versioned[E] {
	var valid []catalog.Versioned[E]
	for _, record := range records {
		if validate(record.Event) == nil {
			valid = append(valid, catalog.Versioned[E]{Event: record.Event, Version: record.Offset})
		}
	}
	return valid
}

func (r *restorer) users(ctx context.Context) error {
	exists := map[uint64]bool{}
	err := pipeline.Users.Replay(ctx, r.p, pipeline.AtEnd(), func(records []pipeline.Record[*schemas.UserEvent]) error {
		for _, record := range records {
			if user := record.Event.GetUser(); user.GetDeleted() {
				delete(exists, user.GetId())
			} else if user != nil {
				exists[user.GetId()] = true
			}
		}
		_, err := catalog.New(r.p.Redis()).ApplyUsers(ctx, versioned(records, catalog.ValidateUserEvent))
		return err
	})
	if err != nil {
		return err
	}
	r.Users = len(exists)
	return pipeline.Users.Restore(ctx, r.p, usersStage, pipeline.AtCommit(usersStage), nil)
}

// watches leaves the index stage to read them once more, which fills the schedule, sets their
// timers and has each matched again. So whatever waited on a timer of the match stage is not lost.
func (r *restorer) watches(ctx context.Context) error {
	err := pipeline.Watches.Replay(ctx, r.p, pipeline.AtEnd(), func(records []pipeline.Record[*schemas.Watch]) error {
		valid := versioned(records, catalog.ValidateWatch)
		applied, err := catalog.New(r.p.Redis()).ApplyWatches(ctx, r.now, valid)
		for i, isDeleted := range applied.Deleted {
			if ref := catalog.RefOf(valid[i].Event); isDeleted {
				delete(r.watched, ref.WatchID)
			} else {
				r.watched[ref.WatchID] = ref.SubjectID
			}
		}
		return err
	})
	if r.Watches = len(r.watched); err != nil {
		return err
	}
	return pipeline.Watches.Restore(ctx, r.p, watchesStage, pipeline.AtStart(), nil)
}

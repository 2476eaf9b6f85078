package index

import (
	"context"
	"errors"
	"time"

	"github.com/pricetide/pricetide/internal/base/retry"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
)

const (
	// janitorTick is how soon the janitor notices a rewind. It also lets the stages start first.
	janitorTick     = 2 * time.Second
	cleanUpInterval = 24 * time.Hour
	// janitorBackoff is the wait after a failure. It is long, since every try reads whole topics.
	janitorBackoff = 30 * time.Second
)

var errBrokerBehind = errors.New("the broker lacks records that Redis has, so it cannot say what was deleted")

// janitor publishes a tombstone for everything in the compacted topics that has ended without one.
// All that it does is idempotent, so any number of processes may run a janitor.
type janitor struct {
	pipeline *pipeline.Pipeline
	catalog  *catalog.Catalog
	writer   *catalog.Writer
	// cleanedAt is zero until the first clean-up of this process.
	cleanedAt time.Time
}

func newJanitor(p *pipeline.Pipeline) *janitor {
	return &janitor{pipeline: p, catalog: catalog.New(p.Redis()), writer: catalog.NewWriter(p)}
}

// run returns once ctx ends.
func (j *janitor) run(ctx context.Context) {
	for wait := janitorTick; retry.Sleep(ctx, wait) == nil; {
		wait = janitorTick
		rewind, err := j.catalog.PendingRewind(ctx)
		if err != nil {
			continue // The stages report that Redis is down.
		}
		err = errors.Join(j.reconcile(ctx, rewind), j.cleanUp(ctx))
		if err != nil && ctx.Err() == nil {
			j.pipeline.Logger().Warn("cleaning up the compacted topics failed and will be retried", "cause", err)
			wait = janitorBackoff
		}
	}
}

// reconcile brings Redis back in line with the topics after a rewind. An empty rewind means that none is pending.
func (j *janitor) reconcile(ctx context.Context, rewind string) error {
	if rewind == "" {
		return nil
	}
	if err := j.checkBroker(ctx); err != nil {
		return err
	}
	return j.writer.Reconcile(ctx, rewind)
}

// checkBroker fails if the broker has lost records, which reconcile would mistake for deletions.
func (j *janitor) checkBroker(ctx context.Context) error {
	users, err := pipeline.Users.Survey(ctx, j.pipeline, UsersName)
	if err != nil {
		return err
	}
	watches, err := pipeline.Watches.Survey(ctx, j.pipeline, WatchesName)
	if err != nil {
		return err
	}
	if !users.Lost.IsZero() || !watches.Lost.IsZero() {
		return errBrokerBehind
	}
	return nil
}

// cleanUp deletes leftover records from the topics, once in every cleanUpInterval.
func (j *janitor) cleanUp(ctx context.Context) error {
	if time.Since(j.cleanedAt) < cleanUpInterval {
		return nil
	}
	if err := j.writer.DeleteLeftovers(ctx); err != nil {
		return err
	}
	if err := j.deleteLeftoverAlerts(ctx); err != nil {
		return err
	}
	j.cleanedAt = time.Now()
	return nil
}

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
	// janitorRest follows a failure, since every try reads whole topics.
	janitorRest = 30 * time.Second
)

var errBrokerBehind = errors.New("the broker lacks records that Redis has, so it cannot say what was deleted")

// janitor gives a tombstone to everything in the compacted topics that has ended without one.
// All that it does is idempotent, so any number of processes may run one.
type janitor struct {
	p       *pipeline.Pipeline
	catalog *catalog.Catalog
	writer  *catalog.Writer
	// cleanedAt is zero until the first clean-up of this process.
	cleanedAt time.Time
}

func newJanitor(p *pipeline.Pipeline) *janitor {
	return &janitor{p: p, catalog: catalog.New(p.Redis()), writer: catalog.NewWriter(p)}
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
			j.p.Logger().Warn("cleaning up the compacted topics failed and will be retried", "cause", err)
			wait = janitorRest
		}
	}
}

func (j *janitor) reconcile(ctx context.Context, rewind string) error {
	if rewind == "" {
		return nil
	}
	if err := j.checkBroker(ctx); err != nil {
		return err
	}
	return j.writer.Reconcile(ctx, rewind)
}

// checkBroker keeps records that the broker has lost from being taken for deletions.
func (j *janitor) checkBroker(ctx context.Context) error {
	users, err := pipeline.Users.Survey(ctx, j.p, "index-users")
	if err != nil {
		return err
	}
	watches, err := pipeline.Watches.Survey(ctx, j.p, "index")
	if err != nil {
		return err
	}
	if !users.Lost.IsZero() || !watches.Lost.IsZero() {
		return errBrokerBehind
	}
	return nil
}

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

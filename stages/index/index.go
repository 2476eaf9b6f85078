// Package index applies the users and watches topics to Redis, which completes any write
// that a crash cut short, and acts on watches: it keeps the polling schedule in step
// with them, has new ones matched against the standing price, and ends those that expire.
// It also clears the compacted topics of what has ended.
package index

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// Options are the polling gaps, which should be those of the fetch stage. Zero means the default.
type Options struct {
	// Start is a new item's gap, which then adapts between Floor and Ceiling.
	Start, Floor, Ceiling time.Duration
	// Hot and Warm cap the gap of items with many watchers.
	Hot, Warm time.Duration
}

// Run consumes both topics until ctx ends.
func Run(ctx context.Context, p *pipeline.Pipeline, opts Options) error {
	rules := polling.Rules{Start: opts.Start, Floor: opts.Floor, Ceiling: opts.Ceiling, Hot: opts.Hot, Warm: opts.Warm}
	view := catalog.New(p.Redis())
	users := userIndex{catalog: view}
	watches := watchIndex{catalog: view, schedule: schedule.New(p.Redis(), rules)}

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return pipeline.Stage[*schemas.UserEvent]{
			Name: "index-users", Input: pipeline.Users, Validate: catalog.ValidateUserEvent, Handle: users.handle,
			Recovery: pipeline.Recovery{Replay: true, Rewinding: view.NoteRewind, Truncated: view.DemoteUsers},
		}.Run(ctx, p)
	})
	group.Go(func() error {
		return pipeline.Stage[*schemas.Watch]{
			Name: "index", Input: pipeline.Watches, Validate: catalog.ValidateWatch, Handle: watches.handle,
			Recovery: pipeline.Recovery{Rewinding: view.NoteRewind, Truncated: view.DemoteWatches},
		}.Run(ctx, p)
	})
	group.Go(func() error {
		newJanitor(p).run(ctx)
		return nil
	})
	return group.Wait()
}

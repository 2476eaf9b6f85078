// Package health finds the parts of pricetide that have work and make no progress, and tells the admins.
package health

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/retry"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/pipeline"
)

const (
	historyRole = "history"
	notifyRole  = "notify"
)

// role is a part of pricetide that reads topics.
type role struct {
	name string
	// effect says what its stall means for users.
	effect string
	// inputs gives the topic of each of its stages.
	inputs map[string]string
}

// roles are in the order that work flows.
var roles = []role{
	{"index", "New and changed watches are not being taken up.", map[string]string{
		"index": pipeline.Watches.Name(), "index-users": pipeline.Users.Name(),
	}},
	{"dedup", "New prices are not coming through, so prices may be old and alerts late.", map[string]string{
		latest.Seen.Stage: pipeline.Observations.Name(),
	}},
	{"guard", "Price changes are not being confirmed, so prices may be old and alerts late.", map[string]string{
		latest.Guarded.Stage: pipeline.Changes.Name(),
	}},
	{historyRole, "Charts and the list of notifications are not being updated.", map[string]string{
		"history": pipeline.Prices.Name(), "checks": pipeline.Changes.Name(), "outcomes": pipeline.Deliveries.Name(),
		"demand": pipeline.Watches.Name(), "erasures": pipeline.Users.Name(),
	}},
	{"match", "Prices are not being compared with watches, so prices may be old and alerts late.", map[string]string{
		latest.Standings.Stage: pipeline.Prices.Name(),
	}},
	{notifyRole, "Notifications are not being sent.", map[string]string{
		latest.Inboxes.Stage: pipeline.Alerts.Name(), latest.Jobs.Stage: pipeline.Deliveries.Name(),
	}},
}

// Stage is the progress of one role, over all of its stages and processes.
type Stage struct {
	Role string
	pipeline.Progress

	effect string
}

// Advice says what a stall means, and what to do about it.
func (s Stage) Advice() string { return s.effect + " " + s.remedy() }

func (s Stage) remedy() string {
	work := "a timer"
	if s.Records > 0 {
		work = fmt.Sprintf("a backlog of %d", s.Records)
	}
	check := "check that Redis and the broker have room"
	if s.Role == historyRole {
		check = "check that ClickHouse runs and has room"
	}
	return fmt.Sprintf("The %s role has %s and makes no progress. If that lasts, %s, "+
		"see that a process runs the role, and read its log.", s.Role, work, check)
}

// tracker follows every role.
type tracker struct {
	p     *pipeline.Pipeline
	fetch *fetchTracker
}

func newTracker(p *pipeline.Pipeline) tracker {
	for _, role := range roles {
		for stage, topic := range role.inputs {
			p.Follow(stage, topic)
		}
	}
	return tracker{p: p, fetch: newFetchTracker(p)}
}

func (t tracker) sample(ctx context.Context) ([]Stage, error) {
	progress, err := t.p.Progress(ctx)
	if err != nil {
		return nil, err
	}
	fetch, err := t.fetch.sample(ctx)
	if err != nil {
		return nil, err
	}
	stages := []Stage{fetch}
	for _, role := range roles {
		sum := Stage{Role: role.name, effect: role.effect}
		for name := range role.inputs {
			part := progress[name]
			sum.Started = sum.Started || part.Started
			sum.Records += part.Records
			sum.Busy = sum.Busy || part.Busy
			sum.Waiting = max(sum.Waiting, part.Waiting)
			sum.Stalled = sum.Stalled || part.Stalled
		}
		stages = append(stages, sum)
	}
	return stages, nil
}

// Check gives every role's progress, for a caller that asks once. It returns at once if all are idle.
// Otherwise it watches until each has either moved or stalled, which takes 25 seconds at most by default.
func Check(ctx context.Context, p *pipeline.Pipeline) ([]Stage, error) {
	tracker := newTracker(p)
	stages, err := tracker.sample(ctx)
	undecided := slices.ContainsFunc(stages, func(s Stage) bool { return s.Busy })
	for began := time.Now(); err == nil && undecided; {
		if err := retry.Sleep(ctx, p.ProgressInterval()); err != nil {
			return nil, err
		}
		stages, err = tracker.sample(ctx)
		// A shorter wait than the time watched means that the role has moved meanwhile.
		least := time.Since(began) / 2
		undecided = slices.ContainsFunc(stages, func(s Stage) bool { return !s.Stalled && s.Waiting > least })
	}
	return stages, err
}

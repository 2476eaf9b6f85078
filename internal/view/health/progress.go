// Package health finds the parts of pricetide that have work and make no progress, and notifies the admins.
//
// A [Monitor] polls for as long as a process runs, once in each of the pipeline's progress intervals.
// [Check] answers once, for a command.
package health

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/progress"
	"github.com/pricetide/pricetide/internal/base/retry"
	"github.com/pricetide/pricetide/pipeline"
)

const (
	historyRole = "history"
	notifyRole  = "notify"
)

// Consumer is a role that reads topics.
type Consumer struct {
	Name string
	// Effect says what its stall means for users.
	Effect string
	// Inputs returns the topic of each of its stages, by the stage's name.
	Inputs map[string]string
}

// RoleProgress is the progress of one role, over all of its stages and processes.
type RoleProgress struct {
	Role string
	progress.Progress

	// effect says what a stall of the role means for users.
	effect string
}

// Advice says what a stall means, and what to do about it.
func (r RoleProgress) Advice() string { return r.effect + " " + r.remedy() }

// remedy describes the stall and says what to do about it.
func (r RoleProgress) remedy() string {
	work := "a timer"
	if r.Records > 0 {
		work = fmt.Sprintf("a backlog of %d", r.Records)
	}
	check := "check that Redis and the broker have room"
	if r.Role == historyRole {
		check = "check that ClickHouse runs and has room"
	}
	return fmt.Sprintf("The %s role has %s and makes no progress. If that lasts, %s, "+
		"see that a process runs the role, and read its log.", r.Role, work, check)
}

// tracker samples the progress of every role.
type tracker struct {
	p     *pipeline.Pipeline
	roles []Consumer
	fetch *fetchTracker
}

func newTracker(p *pipeline.Pipeline, roles []Consumer) tracker {
	for _, role := range roles {
		for stage, topic := range role.Inputs {
			progress.Of(p).Follow(stage, topic)
		}
	}
	return tracker{p: p, roles: roles, fetch: newFetchTracker(p)}
}

func (t tracker) sample(ctx context.Context) ([]RoleProgress, error) {
	sampled, err := progress.Of(t.p).Stages(ctx)
	if err != nil {
		return nil, err
	}
	fetch, err := t.fetch.sample(ctx)
	if err != nil {
		return nil, err
	}
	samples := []RoleProgress{fetch}
	for _, role := range t.roles {
		sum := RoleProgress{Role: role.Name, effect: role.Effect}
		for name := range role.Inputs {
			part := sampled[name]
			sum.Started = sum.Started || part.Started
			sum.Records += part.Records
			sum.Busy = sum.Busy || part.Busy
			sum.Waiting = max(sum.Waiting, part.Waiting)
			sum.Stalled = sum.Stalled || part.Stalled
		}
		samples = append(samples, sum)
	}
	return samples, nil
}

// Check returns every role's progress, for a caller that asks once. It returns at once if all roles are idle.
// Otherwise it polls until each has either made progress or stalled, which takes 25 seconds at most by default.
func Check(ctx context.Context, p *pipeline.Pipeline, roles []Consumer) ([]RoleProgress, error) {
	tracker := newTracker(p, roles)
	samples, err := tracker.sample(ctx)
	undecided := slices.ContainsFunc(samples, func(r RoleProgress) bool { return r.Busy })
	began := time.Now()
	for err == nil && undecided {
		if err := retry.Sleep(ctx, progress.Of(p).Interval()); err != nil {
			return nil, err
		}
		samples, err = tracker.sample(ctx)
		// A role that has waited for less than half of the time since the start has made progress meanwhile.
		minWait := time.Since(began) / 2
		undecided = slices.ContainsFunc(samples, func(r RoleProgress) bool { return !r.Stalled && r.Waiting > minWait })
	}
	return samples, err
}

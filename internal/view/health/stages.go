// Package health finds the parts of pricetide that have work and make no progress, and tells the admins.
package health

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/retry"
	"github.com/pricetide/pricetide/pipeline"
)

const (
	historyRole = "history"
	notifyRole  = "notify"
)

// Role is a part of pricetide that reads topics.
type Role struct {
	Name string
	// Effect says what its stall means for users.
	Effect string
	// Inputs gives the topic of each of its stages, by the stage's name.
	Inputs map[string]string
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
	roles []Role
	fetch *fetchTracker
}

func newTracker(p *pipeline.Pipeline, roles []Role) tracker {
	for _, role := range roles {
		for stage, topic := range role.Inputs {
			p.Follow(stage, topic)
		}
	}
	return tracker{p: p, roles: roles, fetch: newFetchTracker(p)}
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
	for _, role := range t.roles {
		sum := Stage{Role: role.Name, effect: role.Effect}
		for name := range role.Inputs {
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
func Check(ctx context.Context, p *pipeline.Pipeline, roles []Role) ([]Stage, error) {
	tracker := newTracker(p, roles)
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

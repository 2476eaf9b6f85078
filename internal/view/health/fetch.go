package health

import (
	"context"
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/base/progress"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/pipeline"
)

const (
	// FetchRole is the one role that reads no topic.
	FetchRole = "fetch"
	// silentPollsToStall is chosen so that fetch counts as stalled after the same time as any other role.
	silentPollsToStall = 5
)

// fetchTracker samples the progress of the fetch role, whose work is the stores that are due. Progress is a change
// in the workers' heartbeat. Finished checks would not do, since a slow or paused store delays them in a healthy
// process too.
type fetchTracker struct {
	queues   *schedule.Schedule
	interval time.Duration
	// lastPulse is the workers' heartbeat counter at the last poll. It is nil before the first.
	lastPulse *int64
	// silentPolls counts the polls in a row that found work and no heartbeat.
	silentPolls int
}

func newFetchTracker(p *pipeline.Pipeline) *fetchTracker {
	return &fetchTracker{queues: schedule.New(p.Redis(), polling.Defaults()), interval: progress.Of(p).Interval()}
}

// sample must be called once in each interval.
func (f *fetchTracker) sample(ctx context.Context) (RoleProgress, error) {
	due, err := f.queues.DueStores(ctx, time.Now())
	if err != nil {
		return RoleProgress{}, err
	}
	pulse, err := f.queues.Heartbeats(ctx)
	if err != nil {
		return RoleProgress{}, err
	}
	if len(due) > 0 && f.lastPulse != nil && pulse == *f.lastPulse {
		f.silentPolls++
	} else {
		f.silentPolls = 0
	}
	f.lastPulse = &pulse
	sampled := progress.Progress{
		Started: pulse > 0,
		Records: int64(len(due)),
		Busy:    len(due) > 0,
		Waiting: time.Duration(f.silentPolls) * f.interval,
		Stalled: f.silentPolls >= silentPollsToStall,
	}
	const effect = "Prices are not being checked, so they may be old and alerts late."
	return RoleProgress{Role: FetchRole, Progress: sampled, effect: effect}, nil
}

package health

import (
	"context"
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/pipeline"
)

const (
	// FetchRole is the one role that reads no topic.
	FetchRole = "fetch"
	// silentLooksToStall makes fetch stall after as long as any other role.
	silentLooksToStall = 5
)

// fetchTracker follows fetch, whose work is the stores that are due. It goes by the workers' pulse
// and not by finished checks, since a slow or paused store holds those up in a healthy process too.
type fetchTracker struct {
	queues   *schedule.Schedule
	interval time.Duration
	pulse    int64
	// silentLooks counts the looks in a row that found work and the same pulse.
	silentLooks int
}

func newFetchTracker(p *pipeline.Pipeline) *fetchTracker {
	return &fetchTracker{queues: schedule.New(p.Redis(), polling.Defaults()), interval: p.ProgressInterval(), pulse: -1}
}

// sample must be called once in each interval.
func (f *fetchTracker) sample(ctx context.Context) (Stage, error) {
	due, err := f.queues.DueStores(ctx, time.Now())
	if err != nil {
		return Stage{}, err
	}
	pulse, err := f.queues.Pulse(ctx)
	if err != nil {
		return Stage{}, err
	}
	if len(due) > 0 && pulse == f.pulse {
		f.silentLooks++
	} else {
		f.silentLooks = 0
	}
	f.pulse = pulse
	progress := pipeline.Progress{
		Started: pulse > 0,
		Records: int64(len(due)),
		Busy:    len(due) > 0,
		Waiting: time.Duration(f.silentLooks) * f.interval,
		Stalled: f.silentLooks >= silentLooksToStall,
	}
	const effect = "Prices are not being checked, so they may be old and alerts late."
	return Stage{Role: FetchRole, Progress: progress, effect: effect}, nil
}

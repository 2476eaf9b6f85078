package pipeline

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/pricetide/pricetide/internal/base/progress"
	"github.com/pricetide/pricetide/internal/base/retry"
	"github.com/pricetide/pricetide/pipeline/internal/checkpoint"
)

// maxDoublings bounds the watchdog's limit, at 8 minutes by default.
const maxDoublings = 4

// watchdog decides how long a session may make no progress. The limit doubles with every restart that does not
// help, so that a batch which is only slow gets to finish, and a server that is down causes few restarts.
type watchdog struct{ restarts atomic.Int32 }

func (w *watchdog) limit(stallAfter time.Duration) time.Duration {
	first := stallAfter + stallAfter/2
	return first << min(w.restarts.Load(), maxDoublings)
}

// noteBatch resets the limit after a batch that finished in good time.
func (w *watchdog) noteBatch(took, stallAfter time.Duration) {
	if took < stallAfter {
		w.restarts.Store(0)
	}
}

// awaitStall returns when the stage has had work and made no progress for too long, or ctx ends.
// It judges by what the broker and Redis say, and so needs to know nothing of the cause.
func (c *consumer) awaitStall(ctx context.Context) error {
	began := time.Now()
	for {
		if err := retry.Sleep(ctx, c.p.progress.Interval()); err != nil {
			return err
		}
		// An error counts as no stall: while the servers cannot be reached, a restart would not help.
		stages, _ := c.p.progress.Stages(ctx)
		waiting := min(stages[c.stage].Waiting, time.Since(began))
		if waiting >= c.watchdog.limit(c.p.opts.StallAfter) {
			c.watchdog.restarts.Add(1)
			return fmt.Errorf("%w: its work has waited for %s", errStuck, waiting.Round(time.Second))
		}
	}
}

// firstTimers reads for the progress tracker the earliest timer of some partitions, in one round trip.
func (p *Pipeline) firstTimers(
	ctx context.Context, partitions []progress.Partition,
) (map[progress.Partition]progress.Timer, error) {
	pipe := p.Redis().Pipeline()
	replies := make([]checkpoint.FirstTimer, len(partitions))
	for i, partition := range partitions {
		replies[i] = p.storage(partition.Stage, partition.ID).QueueFirstTimer(ctx, pipe)
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	timers := map[progress.Partition]progress.Timer{}
	for i, reply := range replies {
		if timer, found := reply.Get(); found {
			timers[partitions[i]] = progress.Timer(timer)
		}
	}
	return timers, nil
}

// dropStaticMember removes this process from the group. With an instance name, its place outlives its clients.
func (c *consumer) dropStaticMember(ctx context.Context) {
	if c.p.opts.Instance == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, heartbeatInterval)
	defer cancel()
	request := kadm.LeaveGroup(c.p.broker.Group(c.stage)).InstanceIDs(c.p.opts.Instance)
	// If this fails, the next client takes the old one's place, as after any restart.
	_, _ = c.p.broker.Admin().LeaveGroup(ctx, request)
}

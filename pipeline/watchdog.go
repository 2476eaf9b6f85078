package pipeline

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/pricetide/pricetide/internal/base/retry"
)

// maxDoublings bounds the watchdog's patience, at 8 minutes by default.
const maxDoublings = 4

// watchdog says how long a session may get nowhere. That time doubles with every restart that does not help,
// so that a batch which is only slow gets to finish, and a server that is down causes few restarts.
type watchdog struct{ restarts atomic.Int32 }

func (w *watchdog) patience(stallAfter time.Duration) time.Duration {
	return (stallAfter * 3 / 2) << min(w.restarts.Load(), maxDoublings)
}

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
		if err := retry.Sleep(ctx, c.p.ProgressInterval()); err != nil {
			return err
		}
		// While the servers cannot be asked, a restart would not help either.
		stages, _ := c.p.Progress(ctx)
		waiting := min(stages[c.stage].Waiting, time.Since(began))
		if waiting >= c.watchdog.patience(c.p.opts.StallAfter) {
			c.watchdog.restarts.Add(1)
			return fmt.Errorf("%w: its work has waited for %s", errStuck, waiting.Round(time.Second))
		}
	}
}

// dropStaticMember has the broker forget this process, whose place in a group otherwise outlives its clients.
func (c *consumer) dropStaticMember(ctx context.Context) {
	if c.p.opts.Instance == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, heartbeatInterval)
	defer cancel()
	// If this fails, the next client takes the old one's place, as after any restart.
	_, _ = c.p.admin.LeaveGroup(ctx, kadm.LeaveGroup(c.p.group(c.stage)).InstanceIDs(c.p.opts.Instance))
}

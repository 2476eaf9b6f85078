package app

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/base/retry"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/stages/restore"
)

// inspectTimeout bounds an inspection of the servers while the roles run.
const inspectTimeout = 30 * time.Second

// repairer brings an embedded Redis and broker back into step, and notifies the admins of what was done.
type repairer struct {
	engines *engine.Engines
	logger  *slog.Logger
	notices *repairNotices
}

func newRepairer(engines *engine.Engines, logger *slog.Logger) *repairer {
	return &repairer{engines: engines, logger: logger, notices: newRepairNotices(engines)}
}

// Repair restores what the embedded Redis has lost from the broker, and the reverse. No role may be running.
// It keeps trying until ctx ends, since an engine may be restarting.
func Repair(ctx context.Context, engines *engine.Engines, logger *slog.Logger) error {
	return newRepairer(engines, logger).repair(ctx)
}

// mayRepair reports whether both Redis and the broker are embedded.
// If the config names either, the two may belong to different installations.
func (r *repairer) mayRepair() bool {
	return r.engines.PID(engine.Redis) != 0 && r.engines.PID(engine.Broker) != 0
}

func (r *repairer) repair(ctx context.Context) error {
	if !r.mayRepair() {
		return nil
	}
	try := func(ctx context.Context) error { return r.withConnection(ctx, r.repairOnce) }
	return retry.Persist(ctx, try, func(err error, isNew bool) {
		if isNew {
			r.logRetry(err)
		}
	})
}

func (r *repairer) logRetry(cause error) {
	r.logger.Warn("checking the data failed and will be tried again", "cause", cause)
}

// withConnection runs do on a new connection, since an older one may remember topics that are gone.
func (r *repairer) withConnection(ctx context.Context, do func(context.Context, *pipeline.Pipeline) error) error {
	p, disconnect, err := connect.Pipeline(ctx, r.engines.Config, connect.Process{Logger: r.logger})
	if err != nil {
		return err
	}
	defer disconnect()
	return do(ctx, p)
}

func (r *repairer) repairOnce(ctx context.Context, p *pipeline.Pipeline) error {
	damage, err := restore.Inspect(ctx, p)
	if err != nil {
		return err
	}
	// The topics come first, because Redis is rebuilt from them.
	mended, err := damage.MendTopics(ctx, p)
	if err != nil {
		return err
	}
	if mended != "" {
		r.report(engine.Broker, mended)
	}
	if cause := damage.OfRedis(); cause != "" {
		err = r.rebuildRedis(ctx, p, cause)
	} else {
		err = damage.CatchUpUsers(ctx, p)
	}
	if err != nil {
		return err
	}
	return r.notices.publish(ctx, p)
}

func (r *repairer) rebuildRedis(ctx context.Context, p *pipeline.Pipeline, cause string) error {
	r.logger.Warn("restoring Redis", "cause", cause)
	const force = true
	restored, err := restoreRedis(ctx, p, r.engines.Config, force)
	if err != nil {
		return err
	}
	r.report(engine.Redis, fmt.Sprintf("%s, so it was rebuilt from the topics with %s. "+
		"Every item is checked again now. The guard's evidence about stores is gone, "+
		"so a paused store stays paused until you resume it.", cause, restored))
	return nil
}

// report logs a repair and queues a notice of it.
func (r *repairer) report(repaired engine.Name, result string) {
	r.logger.Warn("recovered from damage", "engine", repaired, "result", result)
	r.notices.collectFileRepairs() // They came first, so they are listed first.
	r.notices.add(repaired, result)
}

// isDamaged inspects the servers, which is safe while the roles run.
// If their data is intact, it brings the users in Redis up to date for the API.
func (r *repairer) isDamaged(ctx context.Context) (damaged bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, inspectTimeout)
	defer cancel()
	err = r.withConnection(ctx, func(ctx context.Context, p *pipeline.Pipeline) error {
		damage, err := restore.Inspect(ctx, p)
		if err != nil {
			return err
		}
		damaged = damage.Any()
		if damaged {
			return nil
		}
		return damage.CatchUpUsers(ctx, p)
	})
	return damaged, err
}

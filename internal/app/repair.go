package app

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/base/retry"
	"github.com/pricetide/pricetide/internal/view/notice"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/restore"
)

// repairer brings an embedded Redis and broker back into step, and tells the admins what was done.
type repairer struct {
	engines *engine.Engines
	logger  *slog.Logger
	// untold holds, by subject, what the admins have yet to hear.
	untold map[string]string
}

func newRepairer(engines *engine.Engines, logger *slog.Logger) *repairer {
	return &repairer{engines: engines, logger: logger, untold: map[string]string{}}
}

// Repair makes up what the embedded Redis or broker has lost from the other. No role may be running.
// It keeps trying until ctx ends, since an engine may be restarting.
func Repair(ctx context.Context, engines *engine.Engines, logger *slog.Logger) error {
	return newRepairer(engines, logger).repair(ctx)
}

// mayRepair is false if either server is named in the config: then the two may be of different installations.
func (r *repairer) mayRepair() bool {
	return r.engines.PID(engine.Redis) != 0 && r.engines.PID(engine.Broker) != 0
}

func (r *repairer) repair(ctx context.Context) error {
	if !r.mayRepair() {
		return nil
	}
	try := func(ctx context.Context) error { return r.connected(ctx, r.repairOnce) }
	return retry.Persist(ctx, try, func(err error, isNew bool) {
		if isNew {
			r.logger.Warn("checking the data failed and will be tried again", "cause", err)
		}
	})
}

// connected runs do on a connection of its own, since an older one may remember topics that are gone.
func (r *repairer) connected(ctx context.Context, do func(context.Context, *pipeline.Pipeline) error) error {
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
		r.logger.Warn("restoring Redis", "cause", cause)
		restored, err := restoreRedis(ctx, p, r.engines.Config, true)
		if err != nil {
			return err
		}
		r.report(engine.Redis, fmt.Sprintf("%s, so it was rebuilt from the topics with %s. "+
			"Every item is checked again now. The guard's evidence about stores is gone, "+
			"so a paused store stays paused until you resume it.", cause, restored))
	} else if err := damage.CatchUpUsers(ctx, p); err != nil {
		return err
	}
	return r.tell(ctx, p)
}

// isDamaged inspects the servers under running roles. If they are sound, it readies Redis for the API.
func (r *repairer) isDamaged(ctx context.Context) (damaged bool, err error) {
	const limit = 30 * time.Second
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err = r.connected(ctx, func(ctx context.Context, p *pipeline.Pipeline) error {
		damage, err := restore.Inspect(ctx, p)
		damaged = err == nil && damage.Any()
		if err != nil || damaged {
			return err
		}
		return damage.CatchUpUsers(ctx, p)
	})
	return damaged, err
}

func (r *repairer) report(about engine.Name, what string) {
	r.logger.Warn("recovered from damage", "engine", about, "result", what)
	r.takeFileRepairs()
	r.note(about, what)
}

func (r *repairer) takeFileRepairs() {
	for _, repair := range r.engines.TakeRepairs() {
		r.note(repair.Engine, repair.String())
	}
}

func (r *repairer) note(about engine.Name, what string) {
	const most = 1_000 // An engine that is damaged at every start must not make a notice too long to send.
	subject := "the " + string(about) + " folder"
	if about == "" {
		subject = "the data folder"
	}
	if earlier := r.untold[subject]; earlier != "" && len(earlier) < most {
		what = earlier + " " + what
	}
	r.untold[subject] = what
}

// hasNews reports whether tell has something to publish.
func (r *repairer) hasNews() bool {
	r.takeFileRepairs()
	return len(r.untold) > 0
}

func (r *repairer) tell(ctx context.Context, p *pipeline.Pipeline) error {
	r.takeFileRepairs()
	for subject, detail := range r.untold {
		news := notice.Notice{Kind: schemas.AlertKind_ALERT_KIND_REPAIRED, Subject: subject, Detail: detail, At: time.Now()}
		if err := news.Publish(ctx, p); err != nil {
			return err
		}
		delete(r.untold, subject)
	}
	return nil
}

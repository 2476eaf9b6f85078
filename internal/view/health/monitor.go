package health

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/pricetide/pricetide/internal/base/retry"
	"github.com/pricetide/pricetide/internal/channel"
	"github.com/pricetide/pricetide/pipeline"
)

const (
	// Broker is the part that has stalled when writes do not get through.
	Broker = "broker"
	// refusalsToStall is how many looks in a row must find writes refused. Fewer pass for a restart of the broker.
	refusalsToStall = 3
)

// Stall is a part of pricetide that has work and makes no progress.
type Stall struct {
	// Part is a role, or Broker.
	Part  string
	Since time.Time
	// Effect says what it means for users, and may be shown to anyone.
	Effect string
	// Advice says what is wrong and what to do, and is for admins.
	Advice string
}

// Options describe the process that a monitor runs in.
type Options struct {
	// AllRoles are the roles that read topics, in the order that work flows.
	AllRoles []Role
	// Roles are those that it runs. Any other counts only once it has run somewhere, as it may be left out on purpose.
	Roles []string
	// Sender is nil in a process that leaves the notices to others.
	Sender *channel.Sender
}

// Monitor keeps the list of stalls. It is safe for concurrent use.
type Monitor struct {
	p       *pipeline.Pipeline
	opts    Options
	tracker tracker
	stalled *prometheus.GaugeVec

	mu     sync.Mutex
	stalls map[string]Stall
}

// NewMonitor gives a monitor that knows of no stall until it runs.
func NewMonitor(p *pipeline.Pipeline, opts Options) *Monitor {
	stalled := promauto.With(p.Metrics()).NewGaugeVec(prometheus.GaugeOpts{
		Name: "pricetide_stalled", Help: "1 while a role has work and makes no progress, or the broker takes no writes.",
	}, []string{"role"})
	return &Monitor{p: p, opts: opts, tracker: newTracker(p, opts.AllRoles), stalled: stalled, stalls: map[string]Stall{}}
}

// Stalls gives the stalls of the last look, by name.
func (m *Monitor) Stalls() []Stall {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.SortedFunc(maps.Values(m.stalls), func(a, b Stall) int { return strings.Compare(a.Part, b.Part) })
}

// Run looks for stalls, and tells the admins of each, until ctx ends.
func (m *Monitor) Run(ctx context.Context) error {
	// A server or a channel that hangs must not hold up the other looks.
	var loops sync.WaitGroup
	repeat := func(look func(context.Context)) {
		loops.Go(func() {
			for retry.Sleep(ctx, m.p.ProgressInterval()) == nil {
				look(ctx)
			}
		})
	}
	repeat(m.lookAtStages)
	repeat(m.writeWatcher())
	if m.opts.Sender != nil {
		announcer := newAnnouncer(m.p, m.opts.Sender, m.opts.AllRoles)
		repeat(func(ctx context.Context) { announcer.update(ctx, m.Stalls()) })
	}
	loops.Wait()
	return nil
}

func (m *Monitor) lookAtStages(ctx context.Context) {
	// What was last seen stands while the servers cannot be asked.
	stages, _ := m.tracker.sample(ctx)
	for _, stage := range stages {
		since := time.Now().Add(-stage.Waiting)
		stall := Stall{Part: stage.Role, Since: since, Effect: stage.effect, Advice: stage.remedy()}
		m.set(stall, stage.Stalled && (stage.Started || slices.Contains(m.opts.Roles, stage.Role)))
	}
}

// writeWatcher gives a look at the broker. No stage shows that it refuses writes, since no work reaches them.
func (m *Monitor) writeWatcher() func(context.Context) {
	refusals := 0
	return func(ctx context.Context) {
		stall := Stall{Part: Broker, Since: time.Now(), Effect: "Changes and new prices cannot be saved."}
		err := m.p.CheckWrites(ctx)
		if errors.Is(err, pipeline.ErrWritesRefused) {
			refusals++
			stall.Advice = "Check that the broker runs and that its disk has room, since " + err.Error()
		} else {
			refusals = 0
		}
		m.set(stall, refusals >= refusalsToStall)
	}
}

// set notes whether a part is stalled, and logs a change.
func (m *Monitor) set(stall Stall, isStalled bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	known, wasStalled := m.stalls[stall.Part]
	if !isStalled {
		if wasStalled {
			m.p.Logger().Info("a part of pricetide works again", "part", stall.Part)
		}
		delete(m.stalls, stall.Part)
		m.stalled.WithLabelValues(stall.Part).Set(0)
		return
	}
	if wasStalled {
		stall.Since = known.Since
	} else {
		m.p.Logger().Warn("a part of pricetide has stalled", "part", stall.Part, "advice", stall.Advice)
	}
	m.stalls[stall.Part] = stall
	m.stalled.WithLabelValues(stall.Part).Set(1)
}

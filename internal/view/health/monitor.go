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

	"github.com/pricetide/pricetide/internal/base/progress"
	"github.com/pricetide/pricetide/internal/base/retry"
	"github.com/pricetide/pricetide/internal/base/topics"
	"github.com/pricetide/pricetide/internal/channel"
	"github.com/pricetide/pricetide/pipeline"
)

const (
	// Broker is the part that has stalled when writes do not get through.
	Broker = "broker"
	// refusalsToStall is how many polls in a row must find writes refused. Fewer may be just a restart.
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
	// Consumers are the roles that read topics, in the order that work flows.
	Consumers []Consumer
	// Roles are the roles that this process runs. Any other role can stall only once it has run somewhere, since it
	// may have been left out on purpose.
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

// NewMonitor returns a monitor that knows of no stall until it runs.
func NewMonitor(p *pipeline.Pipeline, opts Options) *Monitor {
	stalled := promauto.With(p.Metrics()).NewGaugeVec(prometheus.GaugeOpts{
		Name: "pricetide_stalled",
		Help: "1 while a role has work and makes no progress, or the broker takes no writes.",
	}, []string{"role"})
	return &Monitor{
		p:       p,
		opts:    opts,
		tracker: newTracker(p, opts.Consumers),
		stalled: stalled,
		stalls:  map[string]Stall{},
	}
}

// Stalls returns the stalls that the last poll found, sorted by part.
func (m *Monitor) Stalls() []Stall {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.SortedFunc(maps.Values(m.stalls), func(a, b Stall) int { return strings.Compare(a.Part, b.Part) })
}

// Run polls for stalls, and notifies the admins of each, until ctx ends.
func (m *Monitor) Run(ctx context.Context) error {
	// Each poll has a loop of its own, so that a server or a channel that hangs does not hold up the others.
	var loops sync.WaitGroup
	repeat := func(poll func(context.Context)) {
		loops.Go(func() {
			for retry.Sleep(ctx, progress.Of(m.p).Interval()) == nil {
				poll(ctx)
			}
		})
	}
	repeat(m.pollRoles)
	repeat(m.brokerPoller())
	if m.opts.Sender != nil {
		announcer := newAnnouncer(m.p, m.opts.Sender, m.opts.Consumers)
		repeat(func(ctx context.Context) { announcer.update(ctx, m.Stalls()) })
	}
	loops.Wait()
	return nil
}

func (m *Monitor) pollRoles(ctx context.Context) {
	// While the servers cannot be asked there is no sample, and the last known stalls are kept.
	samples, _ := m.tracker.sample(ctx)
	for _, sample := range samples {
		since := time.Now().Add(-sample.Waiting)
		stall := Stall{Part: sample.Role, Since: since, Effect: sample.effect, Advice: sample.remedy()}
		shouldRun := sample.Started || slices.Contains(m.opts.Roles, sample.Role)
		m.set(stall, sample.Stalled && shouldRun)
	}
}

// brokerPoller returns a poll of whether the broker takes writes.
// No role shows that the broker refuses them, since no work reaches the roles then.
func (m *Monitor) brokerPoller() func(context.Context) {
	refusals := 0
	return func(ctx context.Context) {
		stall := Stall{Part: Broker, Since: time.Now(), Effect: "Changes and new prices cannot be saved."}
		err := topics.Of(m.p).CheckWrites(ctx, progress.Of(m.p).Interval())
		if errors.Is(err, topics.ErrWritesRefused) {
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

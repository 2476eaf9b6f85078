package notify

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/catalog"
	"github.com/pricetide/pricetide/internal/channel"
	"github.com/pricetide/pricetide/internal/enum"
	rules "github.com/pricetide/pricetide/internal/rules/notify"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

const (
	// A lane is one destination: a user's URL, the mail server or a push service. One that hangs holds up only itself.
	urlLaneWidth     = 32
	serviceLaneWidth = 128
	emailLaneWidth   = 4
	// Errands past these limits stay with the stage, which offers them again.
	maxLaneQueue = 40_000
	maxCouriers  = 2_000
	stopGrace    = 5 * time.Second
)

var errAlreadyTried = errors.New("an earlier process began this attempt")

// errand is one attempt at one message.
type errand struct {
	to      *schemas.Channel
	message *schemas.Message
	attempt int32
}

type errandID struct {
	message uint64
	attempt int32
}

func (e errand) id() errandID { return errandID{e.message.GetId(), e.attempt} }

type lane struct {
	queue    []errand
	couriers int
}

// mayGrow keeps half of the couriers for lanes that have none, so that a few wide ones cannot take all.
func (l *lane) mayGrow(total int) bool {
	return total < maxCouriers/2 || (l.couriers == 0 && total < maxCouriers)
}

// couriers make attempts in the background and report each to the deliveries topic.
type couriers struct {
	p        *pipeline.Pipeline
	channels *channel.Sender
	attempts *prometheus.CounterVec
	// ctx outlives the stages by stopGrace.
	ctx     context.Context //nolint:containedctx // Errands belong to the pool, not to the batch that starts them.
	abandon context.CancelFunc
	running sync.WaitGroup
	// reports go to the broker in batches, so that no courier waits for it.
	reports   chan *schemas.Attempt
	reporting sync.WaitGroup

	mu    sync.Mutex
	lanes map[string]*lane
	// known holds each message's attempt until the stage has read its report, so that none is made twice.
	known   map[uint64]int32
	total   int
	stopped bool
}

func newCouriers(ctx context.Context, p *pipeline.Pipeline, channels *channel.Sender) *couriers {
	c := &couriers{p: p, channels: channels, lanes: map[string]*lane{}, known: map[uint64]int32{}}
	c.ctx, c.abandon = context.WithCancel(context.WithoutCancel(ctx))
	c.attempts = promauto.With(p.Metrics()).NewCounterVec(prometheus.CounterOpts{
		Name: "pricetide_delivery_attempts_total", Help: "Attempts at sending a message.",
	}, []string{"channel", "result"})
	c.reports = make(chan *schemas.Attempt, maxReports)
	c.reporting.Go(c.report)
	return c
}

func laneOf(to *schemas.Channel) (name string, width int) {
	switch kind := to.GetKind(); kind {
	case schemas.ChannelKind_CHANNEL_KIND_EMAIL:
		return enum.Name(kind), emailLaneWidth
	case schemas.ChannelKind_CHANNEL_KIND_FCM, schemas.ChannelKind_CHANNEL_KIND_APNS:
		return enum.Name(kind), serviceLaneWidth
	default:
		return to.GetAddress(), urlLaneWidth
	}
}

// start never blocks.
func (c *couriers) start(task errand) {
	name, width := laneOf(task.to)
	c.mu.Lock()
	defer c.mu.Unlock()
	route := c.lanes[name]
	if route == nil {
		route = &lane{}
	}
	hasRoom := route.mayGrow(c.total)
	if c.known[task.message.GetId()] == task.attempt || len(route.queue) >= maxLaneQueue || (route.couriers == 0 && !hasRoom) {
		return
	}
	c.known[task.message.GetId()], c.lanes[name], route.queue = task.attempt, route, append(route.queue, task)
	if route.couriers < width && hasRoom {
		route.couriers++
		c.total++
		c.running.Go(func() {
			for task, ok := c.next(name); ok; task, ok = c.next(name) {
				c.run(task)
			}
		})
	}
}

// next takes a lane's next errand, or retires the calling courier.
func (c *couriers) next(name string) (errand, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	route := c.lanes[name]
	if len(route.queue) > 0 && !c.stopped {
		task := route.queue[0]
		route.queue[0], route.queue = errand{}, route.queue[1:]
		return task, true
	}
	c.total--
	if route.couriers--; route.couriers == 0 {
		delete(c.lanes, name)
	}
	return errand{}, false
}

func (c *couriers) run(task errand) {
	result, err := c.send(task)
	if err != nil {
		c.p.Logger().Warn("an attempt could not be claimed, and will be offered again", "cause", err)
		c.forget(task.id())
		return
	}
	c.attempts.WithLabelValues(enum.Name(task.to.GetKind()), enum.Name(result.Result)).Inc()

	if result.Gone {
		c.disable(task.to, result.Cause)
	}

	attempt := &schemas.Attempt{
		MessageId: task.message.GetId(), UserId: task.message.GetUserId(), ChannelId: task.to.GetId(), ChannelKind: task.to.GetKind(),
		Number: task.attempt, Result: result.Result, Cause: result.Cause, AtMs: time.Now().UnixMilli(),
	}
	if !result.RetryAt.IsZero() {
		attempt.RetryAtMs = result.RetryAt.UnixMilli()
	}
	c.reports <- attempt
}

// disable may fail harmlessly: the next message meets the same refusal.
func (c *couriers) disable(to *schemas.Channel, cause string) {
	disabled := proto.CloneOf(to)
	disabled.DisabledReason = cause
	if err := catalog.NewWriter(c.p).PutChannel(c.ctx, disabled); err != nil && !errors.Is(err, catalog.ErrNotFound) {
		c.p.Logger().Warn("a channel that is gone could not be disabled", "cause", err)
	}
}

// send gives an error if it cannot tell whether another process made the attempt.
func (c *couriers) send(task errand) (channel.Result, error) {
	if channel.Repeatable(task.to.GetKind()) {
		return c.channels.Send(c.ctx, task.to, task.message, func() error { return nil }), nil
	}
	claim := sync.OnceValue(func() error { return c.claim(task) })
	result := c.channels.Send(c.ctx, task.to, task.message, claim)
	// An attempt that failed early is claimed too: if another process got further, a retry would repeat it.
	err := claim()
	if errors.Is(err, errAlreadyTried) {
		return channel.Result{Result: schemas.Result_RESULT_UNKNOWN, Cause: "the process ended while it was sending this message"}, nil
	}
	return result, err
}

// claim lets one process, once, pass the point of no return of an attempt that must not be repeated.
func (c *couriers) claim(task errand) error {
	key := fmt.Sprintf("pt:sending:%d:%d", task.message.GetId(), task.attempt)
	first, err := c.p.Redis().SetNX(c.ctx, key, "", 2*rules.GiveUpAfter).Result()
	if err == nil && !first {
		return errAlreadyTried
	}
	return err
}

func (c *couriers) forget(id errandID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if known, isKnown := c.known[id.message]; isKnown && known == id.attempt {
		delete(c.known, id.message)
	}
}

// has reports whether an attempt at a message is queued, under way, or reported but not yet read.
func (c *couriers) has(message uint64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, isKnown := c.known[message]
	return isKnown
}

// stop waits for the attempts under way. Queued ones are left to the next owner.
func (c *couriers) stop() {
	c.mu.Lock()
	c.stopped = true
	c.mu.Unlock()
	defer c.abandon()
	defer time.AfterFunc(stopGrace, c.abandon).Stop()
	c.running.Wait()
	close(c.reports)
	c.reporting.Wait()
}

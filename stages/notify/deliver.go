package notify

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/base/panics"
	"github.com/pricetide/pricetide/internal/channel"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

const (
	stopGrace = 5 * time.Second
	// channelLife is how long an errand may queue before its channel is read again.
	channelLife = 30 * time.Second
)

// lease says whether this process still owns the partition that an errand came from.
type lease interface{ Held() bool }

// errand is one attempt at one message.
type errand struct {
	to      *schemas.Channel
	message *schemas.Message
	attempt int32
	// readAt is when the channel was read.
	readAt time.Time
	lease  lease
}

type errandID struct {
	message uint64
	attempt int32
}

func (e errand) id() errandID { return errandID{e.message.GetId(), e.attempt} }

// couriers make attempts in the background and report each to the deliveries topic.
type couriers struct {
	*lanes
	p        *pipeline.Pipeline
	channels *channel.Sender
	attempts *prometheus.CounterVec
	// ctx outlives the stages by stopGrace.
	ctx     context.Context //nolint:containedctx // Errands belong to the pool, not to the batch that starts them.
	abandon context.CancelFunc
	// reports go to the broker in batches, so that no courier waits for it.
	reports   chan *schemas.Attempt
	reporting sync.WaitGroup
}

func newCouriers(ctx context.Context, p *pipeline.Pipeline, channels *channel.Sender) *couriers {
	c := &couriers{p: p, channels: channels}
	c.lanes = newLanes(c.run)
	c.ctx, c.abandon = context.WithCancel(context.WithoutCancel(ctx))
	c.attempts = promauto.With(p.Metrics()).NewCounterVec(prometheus.CounterOpts{
		Name: "pricetide_delivery_attempts_total", Help: "Attempts at sending a message.",
	}, []string{"channel", "result"})
	c.reports = make(chan *schemas.Attempt, maxReports)
	c.reporting.Go(c.report)
	return c
}

func (c *couriers) run(task errand) {
	if time.Since(task.readAt) > channelLife {
		// The stage offers the errand again, and ends it if the channel is off.
		if task.to = c.current(task.to); task.to == nil || isOff(task.to) {
			c.forget(task.id())
			return
		}
	}
	result, err := c.sendContained(task)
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

// current gives a channel as it is now, or nil if it is deleted or cannot be read.
func (c *couriers) current(to *schemas.Channel) *schemas.Channel {
	recipients, err := catalog.New(c.p.Redis()).Recipients(c.ctx, []uint64{to.GetUserId()})
	if err != nil {
		c.p.Logger().Warn("a channel could not be read", "cause", err)
	}
	return channelByID(recipients[to.GetUserId()], to.GetId())
}

// disable leaves alone a channel that its user has changed meanwhile, as with a new token.
// It may fail harmlessly: the next message meets the same refusal.
func (c *couriers) disable(to *schemas.Channel, cause string) {
	if !proto.Equal(c.current(to), to) {
		return
	}
	disabled := proto.CloneOf(to)
	disabled.DisabledReason = cause
	if err := catalog.NewWriter(c.p).PutChannel(c.ctx, disabled); err != nil && !errors.Is(err, catalog.ErrNotFound) {
		c.p.Logger().Warn("a channel that is gone could not be disabled", "cause", err)
	}
}

// sendContained fails a message whose sending panics, since it would do so again at every start.
func (c *couriers) sendContained(task errand) (result channel.Result, err error) {
	err = panics.Catch(func() (err error) {
		result, err = c.send(task)
		return err
	})
	if errors.Is(err, panics.ErrPanic) {
		c.p.Logger().Error("a message could not be made", "channel", enum.Name(task.to.GetKind()), "cause", err)
		return channel.Result{Result: schemas.Result_RESULT_FAILED, Cause: "pricetide failed to make this message"}, nil
	}
	return result, err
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

// stop gives the attempts under way stopGrace to finish.
func (c *couriers) stop() {
	defer c.p.Metrics().Unregister(c.attempts)
	defer c.abandon()
	defer time.AfterFunc(stopGrace, c.abandon).Stop()
	c.drain()
	close(c.reports)
	c.reporting.Wait()
}

package polite

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/pricetide/pricetide/internal/base/retry"
)

const (
	// safetyMargin is added to the second over which a rate is counted, and to a crawl delay,
	// so that uneven network delays cannot squeeze one request too many into that time.
	safetyMargin = 100 * time.Millisecond
	// permitLife is how late a request may leave on its permit. It is the part of
	// safetyMargin that this process may use up.
	permitLife = 30 * time.Millisecond
	// lookahead is how early a slot is granted. It is long enough to hide a round trip
	// to Redis, and too short to miss a pause.
	lookahead = 10 * time.Millisecond
)

// permit admits one request.
type permit struct {
	request slotRequest
	slot    int64     // The slot's time, in microseconds by the backend's clock.
	strikes int       // The store's strikes when the permit was granted.
	due     time.Time // When the request should leave.
}

func (p permit) await(ctx context.Context) error {
	if retry.Sleep(ctx, time.Until(p.due)) != nil {
		return outOfTime(ctx, p.request.gap)
	}
	return nil
}

// limiter spaces the requests to each store. A slot is a moment at which one request may leave,
// and the backend grants each slot to only one of the processes that share it.
type limiter struct {
	backend backend
	gap     time.Duration // Between two slots of one store.

	mu     sync.Mutex
	queues map[string]*queue // Only stores with someone waiting.
}

// queue lines up a process's requests to one store, so that only the first
// asks the backend, and only when its slot is near.
type queue struct {
	waiting int           // Guarded by limiter.mu.
	front   chan struct{} // Held by the request that is first in line.
	pace    *rate.Limiter // Predicts the next slot without asking the backend.
}

func newLimiter(backend backend, perSecond float64) *limiter {
	if perSecond > 1 {
		perSecond = math.Floor(perSecond) // Evenly spaced, 2.5 a second would put 3 into some seconds.
	}
	gap := time.Duration(float64(time.Second+safetyMargin) / perSecond)
	return &limiter{backend: backend, gap: gap, queues: map[string]*queue{}}
}

// admit waits for a store's next slot. It returns a *BusyError if the store is
// paused, or as soon as it is clear that the slot would come too late.
func (l *limiter) admit(ctx context.Context, store string, crawlDelay time.Duration) (permit, error) {
	request := slotRequest{store: store, gap: l.gap, crawlDelay: crawlDelay}
	if crawlDelay > 0 {
		request.gap = max(l.gap, crawlDelay+safetyMargin)
	}
	queue, ahead := l.join(store)
	defer l.leave(store, queue)
	if expected := time.Now().Add(time.Duration(ahead) * request.gap); tooLate(ctx, expected) {
		return permit{}, &BusyError{Until: expected}
	}
	granted, err := l.takeInTurn(ctx, queue, request)
	if err != nil {
		return permit{}, err
	}
	return granted, granted.await(ctx)
}

// admitRetry admits a second attempt, ahead of the queue since it holds a connection.
func (l *limiter) admitRetry(ctx context.Context, used permit) (permit, error) {
	request := used.request
	request.replaces = 0
	return l.takeNow(ctx, request)
}

// renew replaces a permit that went stale unused. That takes no wait unless a
// later slot has been granted meanwhile.
func (l *limiter) renew(ctx context.Context, stale permit) (permit, error) {
	request := stale.request
	request.replaces = stale.slot
	return l.takeNow(ctx, request)
}

// takeNow gets a permit without queueing, and waits until it is due.
func (l *limiter) takeNow(ctx context.Context, request slotRequest) (permit, error) {
	granted, err := l.take(ctx, request)
	if err != nil {
		return permit{}, err
	}
	return granted, granted.await(ctx)
}

// takeInTurn gets a permit once the request is first in its queue.
func (l *limiter) takeInTurn(ctx context.Context, queue *queue, request slotRequest) (permit, error) {
	select {
	case queue.front <- struct{}{}:
		defer func() { <-queue.front }()
	case <-ctx.Done():
		return permit{}, outOfTime(ctx, request.gap)
	}
	untilToken := time.Duration((1 - queue.pace.Tokens()) * float64(l.gap))
	if err := sleepUntilNear(ctx, untilToken); err != nil {
		return permit{}, err
	}
	granted, err := l.take(ctx, request)
	if err == nil {
		// Only a granted slot uses up a token, so that a paused store's queue empties at once.
		queue.pace.ReserveN(granted.due, 1)
	}
	return granted, err
}

// take asks the backend until it grants a slot.
func (l *limiter) take(ctx context.Context, request slotRequest) (permit, error) {
	for {
		asked := time.Now()
		reply, err := l.backend.take(ctx, request)
		switch {
		case err != nil:
			return permit{}, err
		case reply.paused:
			return permit{}, &BusyError{Until: time.Now().Add(reply.wait)}
		case reply.granted():
			// The wait counts from before the round trip, so that a slow round trip makes the permit late.
			due := asked.Add(reply.wait)
			return permit{request: request, slot: reply.slot, strikes: reply.strikes, due: due}, nil
		}
		if err := sleepUntilNear(ctx, reply.wait); err != nil {
			return permit{}, err
		}
	}
}

// sleepUntilNear sleeps until a slot is within the lookahead. Waking at a random point
// in it gives each process an even chance of the slot.
func sleepUntilNear(ctx context.Context, wait time.Duration) error {
	if slot := time.Now().Add(wait); wait > 0 && tooLate(ctx, slot) {
		return &BusyError{Until: slot}
	}
	if wait > lookahead && retry.Sleep(ctx, wait-lookahead+rand.N(lookahead/2)) != nil {
		return outOfTime(ctx, lookahead)
	}
	return nil
}

func (l *limiter) join(store string) (joined *queue, ahead int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	joined = l.queues[store]
	if joined == nil {
		joined = &queue{front: make(chan struct{}, 1), pace: rate.NewLimiter(rate.Every(l.gap), 1)}
		l.queues[store] = joined
	}
	joined.waiting++
	return joined, joined.waiting - 1
}

func (l *limiter) leave(store string, joined *queue) {
	l.mu.Lock()
	defer l.mu.Unlock()
	joined.waiting--
	if joined.waiting == 0 {
		delete(l.queues, store)
	}
}

func (l *limiter) hasQueue(store string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.queues[store] != nil
}

// tooLate reports whether a slot comes after ctx's deadline.
func tooLate(ctx context.Context, slot time.Time) bool {
	deadline, ok := ctx.Deadline()
	return ok && slot.After(deadline)
}

// outOfTime returns the error for a wait that ctx ended before anything was requested.
func outOfTime(ctx context.Context, retryIn time.Duration) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return &BusyError{Until: time.Now().Add(retryIn)}
	}
	return ctx.Err()
}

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
	// slack is added to each second's requests and to a crawl delay, so that
	// uneven delays on the way cannot squeeze one request too many into it.
	slack = 100 * time.Millisecond
	// ticketLife is the share of the slack that this process may use up.
	ticketLife = 30 * time.Millisecond
	// horizon is how early a slot is granted: enough to hide a round trip to
	// Redis, too little to miss a pause.
	horizon = 10 * time.Millisecond
)

// ticket admits one request.
type ticket struct {
	claim
	slot    int64
	strikes int       // The store's, when the ticket was granted.
	due     time.Time // When the request should leave.
}

func (t ticket) await(ctx context.Context) error {
	if retry.Sleep(ctx, time.Until(t.due)) != nil {
		return outOfTime(ctx, t.gap)
	}
	return nil
}

// gate spaces the requests to each store.
type gate struct {
	ledger ledger
	gap    time.Duration

	mu     sync.Mutex
	queues map[string]*queue // Only stores with someone waiting.
}

// queue lines up a process's requests to one store, so that only the first
// asks the ledger, and only when its slot is near.
type queue struct {
	waiting int // Guarded by gate.mu.
	front   chan struct{}
	pace    *rate.Limiter
}

func newGate(ledger ledger, perSecond float64) *gate {
	if perSecond > 1 {
		perSecond = math.Floor(perSecond) // An even 2.5 a second puts 3 in some.
	}
	return &gate{ledger: ledger, gap: time.Duration(float64(time.Second+slack) / perSecond), queues: map[string]*queue{}}
}

// admit waits for a store's next slot. It gives a *BusyError if the store is
// paused, or as soon as it is clear that the slot would come too late.
func (g *gate) admit(ctx context.Context, store string, crawlDelay time.Duration) (ticket, error) {
	claim := claim{store: store, gap: g.gap, crawlDelay: crawlDelay}
	if crawlDelay > 0 {
		claim.gap = max(g.gap, crawlDelay+slack)
	}
	queue, ahead := g.join(store)
	defer g.leave(store, queue)
	if expected := time.Now().Add(time.Duration(ahead) * claim.gap); tooLate(ctx, expected) {
		return ticket{}, &BusyError{Until: expected}
	}
	granted, err := g.takeInTurn(ctx, queue, claim)
	if err != nil {
		return ticket{}, err
	}
	return granted, granted.await(ctx)
}

// admitRetry admits a second attempt, ahead of the queue since it holds a connection.
func (g *gate) admitRetry(ctx context.Context, used ticket) (ticket, error) {
	used.replaces = 0
	return g.takeNow(ctx, used.claim)
}

// renew replaces a ticket that went stale unused. That takes no wait unless a
// later slot has been granted meanwhile.
func (g *gate) renew(ctx context.Context, stale ticket) (ticket, error) {
	stale.replaces = stale.slot
	return g.takeNow(ctx, stale.claim)
}

func (g *gate) takeNow(ctx context.Context, claim claim) (ticket, error) {
	granted, err := g.take(ctx, claim)
	if err != nil {
		return ticket{}, err
	}
	return granted, granted.await(ctx)
}

func (g *gate) takeInTurn(ctx context.Context, queue *queue, claim claim) (ticket, error) {
	select {
	case queue.front <- struct{}{}:
		defer func() { <-queue.front }()
	case <-ctx.Done():
		return ticket{}, outOfTime(ctx, claim.gap)
	}
	untilToken := time.Duration((1 - queue.pace.Tokens()) * float64(g.gap))
	if err := approach(ctx, untilToken); err != nil {
		return ticket{}, err
	}
	granted, err := g.take(ctx, claim)
	if err == nil {
		queue.pace.ReserveN(granted.due, 1) // Only now, so that a paused store's queue empties at once.
	}
	return granted, err
}

func (g *gate) take(ctx context.Context, claim claim) (ticket, error) {
	for {
		asked := time.Now()
		offer, err := g.ledger.take(ctx, claim)
		switch {
		case err != nil:
			return ticket{}, err
		case offer.paused:
			return ticket{}, &BusyError{Until: time.Now().Add(offer.wait)}
		case offer.slot != 0:
			// Counted from before the round trip, so that a slow one shows as lateness.
			return ticket{claim: claim, slot: offer.slot, strikes: offer.strikes, due: asked.Add(offer.wait)}, nil
		}
		if err := approach(ctx, offer.wait); err != nil {
			return ticket{}, err
		}
	}
}

// approach sleeps until a slot is within the horizon. Waking at a random point
// in it gives each process an even chance of the slot.
func approach(ctx context.Context, wait time.Duration) error {
	if slot := time.Now().Add(wait); wait > 0 && tooLate(ctx, slot) {
		return &BusyError{Until: slot}
	}
	if wait > horizon && retry.Sleep(ctx, wait-horizon+rand.N(horizon/2)) != nil {
		return outOfTime(ctx, horizon)
	}
	return nil
}

func (g *gate) join(store string) (joined *queue, ahead int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if joined = g.queues[store]; joined == nil {
		joined = &queue{front: make(chan struct{}, 1), pace: rate.NewLimiter(rate.Every(g.gap), 1)}
		g.queues[store] = joined
	}
	joined.waiting++
	return joined, joined.waiting - 1
}

func (g *gate) leave(store string, joined *queue) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if joined.waiting--; joined.waiting == 0 {
		delete(g.queues, store)
	}
}

func tooLate(ctx context.Context, slot time.Time) bool {
	deadline, ok := ctx.Deadline()
	return ok && slot.After(deadline)
}

// outOfTime explains a wait that ctx ended before anything was requested.
func outOfTime(ctx context.Context, retryIn time.Duration) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return &BusyError{Until: time.Now().Add(retryIn)}
	}
	return ctx.Err()
}

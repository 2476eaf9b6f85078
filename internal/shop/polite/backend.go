package polite

import (
	"context"
	"time"
)

// backend keeps what clients share about each store: its budget, its strikes and its robots.txt files.
// Waits are passed as durations, so that only the backend's own clock matters.
type backend interface {
	// take grants a store's next slot if that is within the lookahead.
	take(ctx context.Context, request slotRequest) (slotReply, error)
	// penalize raises a store's strikes and waits, and never lowers them. It returns the pause now in force.
	penalize(ctx context.Context, store string, penalty penalty) (time.Duration, error)
	// clearStrikes clears a store's strikes, unless their count has changed from seen.
	clearStrikes(ctx context.Context, store string, seen int) error

	// loadRobots returns the zero record for an unknown origin.
	loadRobots(ctx context.Context, origin origin) (robotsRecord, error)
	saveRobots(ctx context.Context, origin origin, record robotsRecord) error
	// leaseRobots takes or extends the sole right to fetch an origin's
	// robots.txt. A term of 0 gives it up.
	leaseRobots(ctx context.Context, origin origin, holder string, term time.Duration) (bool, error)

	states(ctx context.Context, stores []string) ([]State, error)
}

// slotRequest asks for a store's next slot.
type slotRequest struct {
	store      string
	gap        time.Duration // The least time from the slots before and after.
	crawlDelay time.Duration // Recorded only for State. The gap already allows for it.
	replaces   int64         // A slot that was granted and not used, or 0.
}

// slotReply answers a slotRequest.
type slotReply struct {
	slot    int64         // The slot's time in microseconds if granted, else 0.
	wait    time.Duration // Until the slot, or the end of the pause.
	paused  bool
	strikes int
}

func (r slotReply) granted() bool { return r.slot != 0 }

// budget is a store's state in a backend.
type budget struct {
	last        time.Time // The latest slot that was granted.
	next        time.Time // The earliest that the next slot may be.
	pausedUntil time.Time
	strikes     int
	crawlDelay  time.Duration
	requests    map[int64]int // By Unix minute.
}

// penalty is what a failed request costs its store.
type penalty struct {
	strikes int
	pause   time.Duration // Requests are refused meanwhile.
	delay   time.Duration // Requests wait meanwhile.
}

package polite

import (
	"context"
	"time"
)

// ledger is what clients share about stores. Waits cross it as durations, so
// that only its own clock matters.
type ledger interface {
	// take grants a store's next slot if that is within the horizon.
	take(ctx context.Context, claim claim) (offer, error)
	// penalize never lowers strikes or shortens a wait. It gives the pause now in force.
	penalize(ctx context.Context, store string, penalty penalty) (time.Duration, error)
	// forgive clears a store's strikes, unless they are no longer those seen.
	forgive(ctx context.Context, store string, seen int) error

	// loadRobots gives the zero record for an unknown origin.
	loadRobots(ctx context.Context, origin origin) (robotsRecord, error)
	saveRobots(ctx context.Context, origin origin, record robotsRecord) error
	// leaseRobots takes or extends the sole right to fetch an origin's
	// robots.txt. A term of 0 gives it up.
	leaseRobots(ctx context.Context, origin origin, holder string, term time.Duration) (bool, error)

	states(ctx context.Context, stores []string) ([]State, error)
}

// claim asks for a slot.
type claim struct {
	store      string
	gap        time.Duration // To keep from the slots before and after.
	crawlDelay time.Duration
	replaces   int64 // A slot that was granted and not used, or 0.
}

// offer answers a claim.
type offer struct {
	slot    int64         // Its time in microseconds if granted, else 0.
	wait    time.Duration // Until the slot, or the end of the pause.
	paused  bool
	strikes int
}

// penalty is what a failed request costs its store.
type penalty struct {
	strikes int
	pause   time.Duration // Requests are refused meanwhile.
	delay   time.Duration // Requests wait meanwhile.
}

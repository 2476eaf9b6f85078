package polite

import (
	"context"
	"maps"
	"slices"
	"time"
)

// State describes a store's budget, back-off and robots.txt files, for an operator.
type State struct {
	PausedUntil time.Time     // Zero unless paused by a 429 or 503.
	NextRequest time.Time     // The earliest that budget, back-off and pause allow.
	Strikes     int           // 429 and 5xx answers in a row. Each doubles the back-off.
	CrawlDelay  time.Duration // As applied to the latest request.

	RequestsLastMinute int // In the last whole minute of the clock.
	RequestsLastHour   int

	Robots []RobotsState // One for each scheme and host that has been asked.
}

// RobotsState is what is known of one origin's robots.txt.
type RobotsState struct {
	Origin    string
	Status    RobotsStatus
	FetchedAt time.Time // Zero if it never answered.
	RefreshAt time.Time
	Cause     string // Why the last fetch failed, if it did.
}

// statesPerCall bounds memory, since each state is read with its robots.txt files.
const statesPerCall = 100

// States returns the state of each store, as named by link.Store, in the same order.
// It sends no request to the stores.
func (c *Client) States(ctx context.Context, stores ...string) ([]State, error) {
	states := make([]State, 0, len(stores))
	for chunk := range slices.Chunk(stores, statesPerCall) {
		read, err := c.backend.states(ctx, chunk)
		if err != nil {
			return nil, err
		}
		states = append(states, read...)
	}
	return states, nil
}

func newState(budget budget, records map[string]robotsRecord, now time.Time) State {
	state := State{
		NextRequest:        later(now, later(budget.next, budget.pausedUntil)),
		Strikes:            budget.strikes,
		CrawlDelay:         budget.crawlDelay,
		RequestsLastMinute: budget.requests[unixMinute(now)-1],
	}
	if budget.pausedUntil.After(now) {
		state.PausedUntil = budget.pausedUntil
	}
	for minute, count := range budget.requests {
		if minute > unixMinute(now.Add(-time.Hour)) {
			state.RequestsLastHour += count
		}
	}
	for _, origin := range slices.Sorted(maps.Keys(records)) {
		record := records[origin]
		state.Robots = append(state.Robots, RobotsState{
			Origin:    origin,
			Status:    record.Status,
			FetchedAt: record.FetchedAt,
			RefreshAt: record.RefreshAt,
			Cause:     record.Cause,
		})
	}
	return state
}

func unixMinute(at time.Time) int64 { return at.Unix() / 60 }

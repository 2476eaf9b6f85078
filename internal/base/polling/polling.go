// Package polling decides when an item is checked next, and how often a route is searched.
// Its functions are pure.
//
// The gap is the time from one check of an item to the next. It shrinks when the price changes and grows when
// it does not, between the floor and a cap. The cap depends on the item's Tier and on the Plan, which divides
// the daily allowance of checks among the stores.
package polling

import (
	"cmp"
	"time"

	"github.com/pricetide/pricetide/internal/config"
)

// Rules govern the gaps between an item's checks. Make them with New.
type Rules struct {
	config.Polling
	// Rate is the most requests a second to one store.
	Rate float64
}

// New returns the rules that a config asks for, with every gap between Floor and Ceiling.
// If Floor is above Ceiling, Ceiling wins.
func New(cfg config.Config) Rules {
	r := Rules{Polling: cfg.Polling, Rate: cfg.Fetch.Rate}
	r.Floor = min(r.Floor, r.Ceiling)
	r.Start = r.clamp(r.Start)
	r.Warm = r.clamp(r.Warm)
	r.Hot = min(r.clamp(r.Hot), r.Warm)
	return r
}

// Defaults returns the rules of an empty config.
func Defaults() Rules { return New(config.Default()) }

func (r Rules) clamp(gap time.Duration) time.Duration {
	return min(max(gap, r.Floor), r.Ceiling)
}

// Pace is what polling remembers about an item. A new item has the zero value.
type Pace struct {
	Gap time.Duration
	// Failures counts the failed checks since the last successful check.
	Failures int
}

// Finding is what a check learned.
type Finding int

// The findings.
const (
	// Failed is a check that yielded no price.
	Failed Finding = iota
	// First is the first price of an item.
	First
	// Same is an offer that is the same as the one before.
	Same
	// Changed is an offer that differs from the one before.
	Changed
)

// Check is one finished check.
type Check struct {
	ItemID  uint64
	At      time.Time
	Finding Finding
	Tier    Tier
	// Urgent is set if this check is to confirm a price that the guard is holding.
	Urgent bool
	// ColdGap is the result of Plan.ColdGap for the item's store.
	ColdGap time.Duration
	// RetryAt is set if the store refused the check and named a time for the next.
	RetryAt time.Time
}

// Next returns an item's pace after a check, and the time of its next check.
func (r Rules) Next(pace Pace, check Check) (Pace, time.Time) {
	gap := cmp.Or(pace.Gap, r.Start)
	failures := 0
	switch check.Finding {
	case Failed:
		failures = pace.Failures + 1
	case Same:
		gap += gap / 2
	case Changed:
		gap /= 2
	case First:
	}
	// The capped gap is the one remembered, so that halving it takes effect at once.
	gap = min(max(gap, r.Floor), r.Cap(check.Tier, check.ColdGap))

	wait := phasedWait(check.ItemID, check.At, gap)
	if failures > 0 {
		wait = r.retryWait(failures, wait)
	}
	if failures > 0 && failures <= urgentRetries && check.Urgent {
		wait = min(wait, r.Floor)
	}
	if !check.RetryAt.IsZero() && failures <= promptRetries {
		wait = check.RetryAt.Sub(check.At)
	}
	return Pace{Gap: gap, Failures: failures}, check.At.Add(wait)
}

const (
	// retriesPerFloor sets the wait before the first retry: a minute, with the default floor.
	retriesPerFloor = 15
	// retryGrowth is steep, since a page that is gone or blocked stays so.
	retryGrowth = 4
	// urgentRetries is how many times a failed confirmation is retried within the floor. That outlasts
	// an outage of some hours.
	urgentRetries = 24
	// promptRetries is how many times in a row RetryAt is followed. After that the item waits as for
	// any failure. Otherwise one page that always refuses would keep its whole store paused.
	promptRetries = 3
)

func (r Rules) retryWait(failures int, limit time.Duration) time.Duration {
	wait := max(r.Floor/retriesPerFloor, time.Millisecond)
	for ; failures > 1 && wait < limit; failures-- {
		wait *= retryGrowth
	}
	return min(wait, limit)
}

// Package clock tells a reading that is old from one that only looks so, because the one before it was stamped
// by a clock that ran ahead.
package clock

import (
	"time"

	"github.com/pricetide/pricetide/schemas"
)

const (
	// maxDelay is the longest that a live reading takes to be published.
	maxDelay = time.Hour
	// closeness is how many times nearer to the present than the last reading a pushed one must be.
	closeness = 10
)

// Arrival is a reading with the times by which its own is judged, in Unix milliseconds.
type Arrival struct {
	Source schemas.Source
	// ObservedMs is the time that the reading claims.
	ObservedMs int64
	// PublishedMs is when its record was produced, and NowMs when it is being handled.
	PublishedMs, NowMs int64
}

// At gives the arrival of a reading at a stage that knows only its own clock.
func At(nowMs, observedMs int64, source schemas.Source) Arrival {
	return Arrival{Source: source, ObservedMs: observedMs, PublishedMs: nowMs, NowMs: nowMs}
}

// SteppedBackFrom reports whether the reading is a live one, and follows one whose time is still to come.
// Both clocks must agree on that, so a consumer whose own is slow does not take a past time for the future.
func (a Arrival) SteppedBackFrom(lastMs int64) bool {
	lead := lastMs - max(a.PublishedMs, a.NowMs)
	if lead <= 0 {
		return false
	}
	// A push may be of any age, so it counts as live only if it is much nearer to the present than the last.
	slack := min(lead/closeness, maxDelay.Milliseconds())
	age := a.PublishedMs - a.ObservedMs
	if IsPolled(a.Source) {
		return -slack <= age && age <= maxDelay.Milliseconds()
	}
	return -slack <= age && age <= slack
}

// ShiftBack moves times back, except those that are zero for "none".
func ShiftBack(byMs int64, timesMs ...*int64) {
	for _, at := range timesMs {
		if *at != 0 {
			*at = max(*at-byMs, 1)
		}
	}
}

// IsPolled reports whether pricetide takes and stamps a source's readings itself.
func IsPolled(source schemas.Source) bool {
	switch source {
	case schemas.Source_SOURCE_PUSH, schemas.Source_SOURCE_IMPORT, schemas.Source_SOURCE_UNSPECIFIED:
		return false
	default:
		return true
	}
}

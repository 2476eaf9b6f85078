// Package clock detects that a clock has stepped back. A reading that is stamped earlier than the item's last one is
// usually just late, but it is the newest if the last one was stamped by a clock that ran ahead.
package clock

import (
	"time"

	"github.com/pricetide/pricetide/schemas"
)

const (
	// maxDelay is the longest that a live reading takes to be published.
	maxDelay = time.Hour
	// leadPerTolerance scales how far from the present a live reading may be stamped: by a tenth of how far the last
	// reading lies in the future.
	leadPerTolerance = 10
)

// Arrival is a reading's own time and the times that it is checked against, in Unix milliseconds.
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

// SteppedBackFrom reports whether the reading is live, and the last reading's time, lastMs, is still in the future.
// The producer's and the consumer's clocks must agree on that, so that a consumer whose clock is slow does not take
// a past time for the future.
func (a Arrival) SteppedBackFrom(lastMs int64) bool {
	leadMs := lastMs - max(a.PublishedMs, a.NowMs)
	if leadMs <= 0 {
		return false
	}
	toleranceMs := min(leadMs/leadPerTolerance, maxDelay.Milliseconds())
	// A push may be of any age, so it counts as live only if it is much nearer to the present than the last reading.
	maxAgeMs := toleranceMs
	if IsPolled(a.Source) {
		maxAgeMs = maxDelay.Milliseconds()
	}
	ageMs := a.PublishedMs - a.ObservedMs
	return -toleranceMs <= ageMs && ageMs <= maxAgeMs
}

// ShiftBack moves times back. A time of zero means "none", so zero is left alone and no other time becomes zero.
func ShiftBack(byMs int64, timesMs ...*int64) {
	for _, timeMs := range timesMs {
		if *timeMs != 0 {
			*timeMs = max(*timeMs-byMs, 1)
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

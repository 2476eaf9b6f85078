package guard

import (
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// maxRejectedTimes is how many of an item's rejected readings are remembered, to recognise their replays.
const maxRejectedTimes = 4

// show makes a reading the item's current price, without letting it alert.
func (j *Judge) show(item *state.GuardItem, reading *state.Reading) {
	j.makeCurrent(item, reading)
	j.emitVerdict(item, reading, schemas.Verdict_VERDICT_UNCONFIRMED, reading.GetReason())
}

// accept makes a reading the item's current price, if it is not that already, and lets it alert.
func (j *Judge) accept(item *state.GuardItem, reading *state.Reading, reason string) {
	if reading != item.GetAccepted() {
		j.makeCurrent(item, reading)
	}
	if reading.GetImplausible() {
		reading.TransientUntilMs = j.Rules.implausibleUntil(reading)
	}
	if minorOf(reading) <= minorOf(item.GetLowestUnconfirmed()) {
		item.LowestUnconfirmed = nil
	}
	reading.DeadlineMs = 0
	item.HoldState = unconfirmed
	j.emitVerdict(item, reading, schemas.Verdict_VERDICT_ACCEPTED, reason)
	item.AfterSoldOut = false
}

// reject gives a reading the verdict glitch or discarded. Either takes it back out of history, if it is there.
func (j *Judge) reject(item *state.GuardItem, reading *state.Reading, verdict schemas.Verdict, reason string) {
	j.emitVerdict(item, reading, verdict, reason)
	item.GlitchesAtMs = appendBounded(item.GetGlitchesAtMs(), reading.GetAtMs(), maxRejectedTimes)
}

// makeCurrent replaces the item's current price, and keeps what later rules need to know of the old one.
func (j *Judge) makeCurrent(item *state.GuardItem, reading *state.Reading) {
	j.retractWrongFirstPrice(item, reading)
	old := item.GetAccepted()
	item.RegularMinor = regularMinorAfter(item, reading)
	if old != nil && !hasDeadline(old) && !isTransient(old) {
		rememberOffer(item, old)
	}
	item.LastPlausible = lastPlausibleOf(item)
	item.Previous = confirmedOf(item)
	item.Accepted = reading
	clearHeld(item)
}

// regularMinorAfter gives the price that the item would return to after a sale, once a reading is its current price.
// It is zero if the item is not below such a price.
func regularMinorAfter(item *state.GuardItem, reading *state.Reading) int64 {
	old := item.GetAccepted()
	highest := max(item.GetRegularMinor(), minorOf(old))
	switch {
	case !isComparable(old, reading), minorOf(reading) >= highest:
		return 0
	case minorOf(reading) < minorOf(old) && !isTransient(old):
		return highest
	default:
		return item.GetRegularMinor()
	}
}

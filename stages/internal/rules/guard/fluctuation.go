package guard

import "github.com/pricetide/pricetide/internal/base/state"

const (
	// driftPercent is how far a price may move and still count as the one that is being confirmed.
	driftPercent = 5
	// alternationPercent is the most by which two prices may differ that a shop shows in turn.
	alternationPercent = 15
)

// continuedReading gives the earlier reading whose wait a new reading continues, or nil.
// If every reading began a wait of its own, a price that moves at every check would never be confirmed.
func continuedReading(item *state.GuardItem, reading *state.Reading) *state.Reading {
	lowest := item.GetLowestUnconfirmed()
	if isComparable(lowest, reading) && minorOf(reading) >= minorOf(lowest) {
		return lowest
	}
	if pending := pendingOf(item); isTrusted(item) && isDrift(pending, reading) {
		return pending
	}
	return nil
}

func isDrift(earlier, reading *state.Reading) bool {
	return isComparable(earlier, reading) &&
		isBuyable(earlier) == isBuyable(reading) &&
		!movedOver(minorOf(earlier), minorOf(reading), driftPercent)
}

// rememberIfLowest keeps a reading that waits as the item's lowest unconfirmed one, unless an earlier one is lower.
func rememberIfLowest(item *state.GuardItem, reading *state.Reading) {
	lowest := item.GetLowestUnconfirmed()
	if isBuyable(reading) && (lowest == nil || minorOf(reading) <= minorOf(lowest)) {
		item.LowestUnconfirmed = &state.Reading{
			Offer:      reading.GetOffer(),
			AtMs:       reading.GetAtMs(),
			DeadlineMs: reading.GetDeadlineMs(),
		}
	}
}

// expireLowest forgets the item's lowest unconfirmed reading, unless a new reading fluctuates around it.
// The item's reading before the new one was last seen at lastReadAtMs.
func (r Rules) expireLowest(item *state.GuardItem, reading *state.Reading, lastReadAtMs int64) {
	if item.GetLowestUnconfirmed() != nil && !r.isFluctuation(item, reading, lastReadAtMs) {
		item.LowestUnconfirmed = nil
	}
}

func (r Rules) isFluctuation(item *state.GuardItem, reading *state.Reading, lastReadAtMs int64) bool {
	lowest, confirmed := item.GetLowestUnconfirmed(), confirmedOf(item)
	if !isBuyable(reading) || !isComparable(lowest, reading) || !r.isNear(lowest, reading) {
		return false
	}
	// A return to the confirmed price ends the fall, unless the two prices are close enough to be shown in turn.
	isReturn := isComparable(confirmed, reading) && minorOf(reading) >= minorOf(confirmed)
	mayAlternate := !isFare(reading) && !roseOver(minorOf(lowest), minorOf(reading), alternationPercent)
	if isReturn && !mayAlternate {
		return false
	}
	if pendingOf(item) != nil {
		return true
	}
	// The item had returned. Only a strict alternation goes on: the higher price once, and soon the lowest again.
	wasHigherReadOnce := lastReadAtMs <= confirmed.GetAtMs()
	isSoon := reading.GetAtMs()-lowest.GetAtMs() <= r.Window.Milliseconds()
	return minorOf(reading) == minorOf(lowest) && wasHigherReadOnce && isSoon
}

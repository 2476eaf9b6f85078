package guard

import (
	"cmp"

	"github.com/pricetide/pricetide/internal/base/state"
)

const (
	// driftPercent is how far a price may move and still be the one that is being confirmed.
	driftPercent = 5
	// waverPercent is how far apart two prices may be that a shop shows in turn.
	waverPercent = 15
)

// sharedDeadline gives the deadline of an earlier reading whose wait this one carries on, or zero.
// Starting afresh would never confirm a price that moves at every check.
func sharedDeadline(item *state.GuardItem, seen *state.Reading) int64 {
	dip, pending := item.GetLowestUnconfirmed(), pendingOf(item)
	if isComparable(dip.GetOffer(), seen.GetOffer()) && minorOf(seen) >= minorOf(dip) {
		return dip.GetDeadlineMs()
	}
	isWaiting := isTrusted(item) && isComparable(pending.GetOffer(), seen.GetOffer())
	if isWaiting && pending.GetOffer().Buyable() == seen.GetOffer().Buyable() && !movedOver(minorOf(pending), minorOf(seen), driftPercent) {
		return pending.GetDeadlineMs()
	}
	return 0
}

func (r Rules) isNear(a, b *state.Reading) bool {
	return !movedOver(minorOf(a), minorOf(b), r.HoldPercent)
}

// expireDip forgets a dip that a reading contradicts, or that has not been seen for long. Once the item is back
// at its confirmed price, only a shop that shows the two in strict turn keeps it, and only if they are close.
func (r Rules) expireDip(item *state.GuardItem, seen *state.Reading, lastSeenAtMs int64) {
	dip := item.GetLowestUnconfirmed()
	if dip == nil {
		return
	}
	firm := firmOf(item)
	goesBack := isComparable(firm.GetOffer(), seen.GetOffer()) && minorOf(seen) >= minorOf(firm)
	isClose := seen.GetOffer().GetFare() == nil && !fellOver(minorOf(seen), minorOf(dip), waverPercent)
	isInTurn := minorOf(seen) == minorOf(dip) && lastSeenAtMs <= firm.GetAtMs() && seen.GetAtMs()-dip.GetAtMs() <= r.Window.Milliseconds()
	isAlike := seen.GetOffer().Buyable() && isComparable(dip.GetOffer(), seen.GetOffer()) && r.isNear(dip, seen)
	if !isAlike || (goesBack && !isClose) || (pendingOf(item) == nil && !isInTurn) {
		item.LowestUnconfirmed = nil
	}
}

// noteDip remembers a reading that waits, if it is the lowest.
func noteDip(item *state.GuardItem, seen *state.Reading, deadlineMs int64) {
	dip := cmp.Or(item.GetLowestUnconfirmed(), seen)
	if seen.GetOffer().Buyable() && minorOf(seen) <= minorOf(dip) {
		item.LowestUnconfirmed = &state.Reading{Offer: seen.GetOffer(), AtMs: seen.GetAtMs(), DeadlineMs: deadlineMs}
	}
}

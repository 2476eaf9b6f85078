package guard

import (
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// Waits, as multiples of ConfirmAfter.
const (
	// backedWait is for a fall that its own page or past speaks for, saleWait for one that
	// only its store's other falls do, and loneWait for one that nothing does.
	backedWait = 0.2
	saleWait   = 0.5
	loneWait   = 2.0
	// implausibleWait is for one that looks like a mistake.
	implausibleWait = 2.8
	// implausibleLife is how long such a price must last before others are measured from it: 12 hours by default.
	implausibleLife = 72
)

// maxKnown is how many of an item's past offers are remembered.
const maxKnown = 8

// pendingOf gives the reading that waits to be confirmed, or nil.
func pendingOf(item *state.GuardItem) *state.Reading {
	if item.GetHeld() == nil && item.GetAccepted().GetDeadlineMs() != 0 {
		return item.GetAccepted()
	}
	return item.GetHeld()
}

// isTrusted reports whether the reading that waits may count as one of two. What a broken parser read does not.
func isTrusted(item *state.GuardItem) bool {
	return item.GetHoldState() < state.HoldState_HOLD_STATE_QUARANTINED && pendingOf(item).GetReason() != ReasonStorePaused
}

// firmOf gives the last price that was confirmed, or nil.
func firmOf(item *state.GuardItem) *state.Reading {
	if item.GetAccepted().GetDeadlineMs() != 0 {
		return item.GetPrevious()
	}
	return item.GetAccepted()
}

// baseOf gives the price that a reading is measured from, or nil. Falls that wait are thus measured together.
func baseOf(item *state.GuardItem, seen *state.Reading) *state.Reading {
	if firm := firmOf(item); isComparable(firm.GetOffer(), seen.GetOffer()) {
		return firm
	}
	return item.GetAccepted()
}

// whyWait gives the reason that a reading needs a second one, and whether it is hidden meanwhile.
// The reason is empty for a reading that can tell nobody anything new.
func (r Rules) whyWait(item *state.GuardItem, seen *state.Reading) (reason string, isHidden bool) {
	base, offer := baseOf(item, seen), seen.GetOffer()
	from, to := minorOf(base), minorOf(seen)
	switch {
	case base == nil:
		return ReasonFirstPrice, false
	case base.GetOffer().GetPrice().GetCurrency() != offer.GetPrice().GetCurrency():
		return ReasonNewCurrency, true
	case base.GetOffer().GetSeller() != offer.GetSeller():
		return ReasonNewSeller, false
	case fellOver(from, to, r.DeepPercent):
		return ReasonDeepDrop, true
	case fellOver(from, to, r.HoldPercent):
		return ReasonLargeDrop, true
	case fellOver(to, from, r.HoldPercent):
		return ReasonLargeRise, true
	case whyHoldFare(base, seen) != "":
		return whyHoldFare(base, seen), true
	case base.GetDeadlineMs() != 0:
		return base.GetReason(), false
	case !offer.Buyable():
		return "", false
	case to < from:
		return ReasonSmallDrop, false
	case !base.GetOffer().Buyable():
		return ReasonRestock, false
	default:
		return "", false
	}
}

// plausibleOf gives the last price of an item that was believed without doubt, or nil.
func plausibleOf(item *state.GuardItem) *schemas.Money {
	firm := firmOf(item)
	isDoubted := firm.GetImplausible() && firm.GetTransientUntilMs() != 0
	if firm != nil && firm.GetOffer().Buyable() && !isDoubted {
		return firm.GetOffer().GetPrice()
	}
	return item.GetLastPlausible()
}

// isImplausible reports whether a reading is very far from that price, and no sale, or end of one, explains it.
func (r Rules) isImplausible(item *state.GuardItem, seen *state.Reading) bool {
	from, to := plausibleOf(item), seen.GetOffer().GetPrice()
	if from.GetCurrency() != to.GetCurrency() || isKnown(item, seen) {
		return false
	}
	if fellOver(from.GetMinor(), to.GetMinor(), r.DeepPercent) {
		return !showsOldPrice(from.GetMinor(), seen) || !isRoundDiscount(from.GetMinor(), to.GetMinor())
	}
	return fellOver(to.GetMinor(), max(from.GetMinor(), item.GetRegularMinor()), r.DeepPercent)
}

// doubtEnd gives the time from which a reading shows that an implausible price is simply the item's price.
func (r Rules) doubtEnd(seen *state.Reading) int64 {
	return seen.GetAtMs() + max(implausibleLife*r.ConfirmAfter.Milliseconds(), 1)
}

func mayBeError(item *state.GuardItem, seen *state.Reading) bool {
	return seen.GetImplausible() && minorOf(seen) < plausibleOf(item).GetMinor()
}

// waitFor gives how long a reading must last: the less speaks for it, the longer.
func (s *Judge) waitFor(item *state.GuardItem, seen *state.Reading) time.Duration {
	base := baseOf(item, seen)
	isFare := seen.GetOffer().GetFare() != nil
	unit := s.Rules.ConfirmAfter
	if isFare {
		unit = s.Rules.FareConfirmAfter
	}
	factor := loneWait
	switch {
	case mayBeError(item, seen):
		factor = implausibleWait
	case minorOf(seen) >= minorOf(base):
		factor = 1
	case isFare && s.Rules.isNear(base, seen):
		factor = 1
	case !isFare && (showsOldPrice(minorOf(base), seen) || isKnown(item, seen)):
		factor = backedWait
	case s.isInSale():
		factor = saleWait
	}
	return time.Duration(factor * float64(unit))
}

// deadline gives the time from which another reading confirms this one.
func (s *Judge) deadline(item *state.GuardItem, seen *state.Reading) int64 {
	return seen.GetAtMs() + max(s.waitFor(item, seen).Milliseconds(), 1)
}

// confirms reports whether a reading is late and fresh enough to prove an earlier one.
func confirms(seen *state.Reading, deadlineMs int64) bool {
	return seen.GetAtMs() >= deadlineMs && seen.GetSource() != schemas.Source_SOURCE_CACHED_SEARCH
}

func showsOldPrice(oldMinor int64, seen *state.Reading) bool {
	list := seen.GetOffer().GetListPrice().GetMinor()
	return list != 0 && !movedOver(list, oldMinor, 1)
}

// isKnown reports whether the item has really had a reading's offer before.
func isKnown(item *state.GuardItem, seen *state.Reading) bool {
	return slices.Contains(item.GetKnownHashes(), seen.GetOffer().Hash())
}

// remember notes that the item really had a price.
func remember(item *state.GuardItem, had *state.Reading) {
	hash := had.GetOffer().Hash()
	item.KnownHashes = slices.DeleteFunc(item.KnownHashes, func(other uint64) bool { return other == hash })
	item.KnownHashes = append(item.KnownHashes[max(len(item.KnownHashes)+1-maxKnown, 0):], hash)
}

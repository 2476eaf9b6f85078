package guard

import (
	"slices"

	"github.com/pricetide/pricetide/internal/base/state"
)

// The states of an item's pending reading. guard.proto describes them.
const (
	unconfirmed      = state.HoldState_HOLD_STATE_UNCONFIRMED
	awaitingEvidence = state.HoldState_HOLD_STATE_AWAITING_EVIDENCE
	quarantined      = state.HoldState_HOLD_STATE_QUARANTINED
	discarded        = state.HoldState_HOLD_STATE_DISCARDED
)

// maxKnownOffers is how many of an item's past offers are remembered.
const maxKnownOffers = 8

func idOf(item *state.GuardItem) uint64 { return item.GetItem().GetId() }

// hasDeadline reports whether a reading has yet to be confirmed.
func hasDeadline(reading *state.Reading) bool { return reading.GetDeadlineMs() != 0 }

// pendingOf gives the reading that waits to be confirmed, or nil.
func pendingOf(item *state.GuardItem) *state.Reading {
	if item.GetHeld() == nil && hasDeadline(item.GetAccepted()) {
		return item.GetAccepted()
	}
	return item.GetHeld()
}

// confirmedOf gives the last price that was confirmed, or nil.
func confirmedOf(item *state.GuardItem) *state.Reading {
	if hasDeadline(item.GetAccepted()) {
		return item.GetPrevious()
	}
	return item.GetAccepted()
}

// baselineOf gives the price that a reading is measured from, or nil. It is the confirmed price wherever the two can
// be compared, so that several small falls that wait count as one large fall.
func baselineOf(item *state.GuardItem, reading *state.Reading) *state.Reading {
	if confirmed := confirmedOf(item); isComparable(confirmed, reading) {
		return confirmed
	}
	return item.GetAccepted()
}

// isHeldAs reports whether an item has a held reading in the given state.
func isHeldAs(item *state.GuardItem, holdState state.HoldState) bool {
	return item.GetHeld() != nil && item.GetHoldState() == holdState
}

// isSetAside reports whether a pause has quarantined or discarded the item's pending reading.
func isSetAside(item *state.GuardItem) bool {
	return item.GetHoldState() == quarantined || item.GetHoldState() == discarded
}

// isTrusted reports whether the pending reading may count as the first of the two that an alert needs.
// A reading that a broken parser may have made does not.
func isTrusted(item *state.GuardItem) bool {
	return !isSetAside(item) && pendingOf(item).GetReason() != state.ReasonStorePaused
}

func clearHeld(item *state.GuardItem) {
	item.Held = nil
	item.HoldState = unconfirmed
}

// isKnownOffer reports whether the item has really had a reading's offer before.
func isKnownOffer(item *state.GuardItem, reading *state.Reading) bool {
	return slices.Contains(item.GetKnownHashes(), reading.GetOffer().Hash())
}

// rememberOffer records that the item really had a reading's offer.
func rememberOffer(item *state.GuardItem, reading *state.Reading) {
	hash := reading.GetOffer().Hash()
	others := slices.DeleteFunc(item.GetKnownHashes(), func(other uint64) bool { return other == hash })
	item.KnownHashes = appendBounded(others, hash, maxKnownOffers)
}

// appendBounded appends a value, and drops the oldest values so that at most limit remain.
func appendBounded[T any](values []T, value T, limit int) []T {
	excess := max(len(values)+1-limit, 0)
	return append(values[excess:], value)
}

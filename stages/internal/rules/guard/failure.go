package guard

import (
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// fail takes in a failed check, which neither confirms nor refutes.
func (s *Judge) fail(item *state.GuardItem, check *schemas.Check) {
	id, at, status := check.GetItemId(), check.GetObservedAtMs(), check.GetStatus()
	was := s.Rules.moveOf(item, at)
	isRecent := at-check.GetLastPricedAtMs() < lostFor.Milliseconds()
	isPriceless := status == schemas.Status_STATUS_NO_PRICE || status == schemas.Status_STATUS_AMBIGUOUS
	isFinal := status == schemas.Status_STATUS_GONE || status == schemas.Status_STATUS_DISALLOWED
	if !isPriceless && !isFinal && isRecent {
		// The store may only be down. A suspect stays one, since silence heals nothing.
		if was != nil {
			s.refresh(id, at, was)
		}
		return
	}

	// Many shops show no price for what is sold out.
	isLost := isPriceless && isRecent && item.GetAccepted().GetOffer().Buyable() && !check.GetSoldOut()
	if isLost != item.GetPriceLost() {
		item.PriceLost = isLost
		s.edit(item)
	}
	if isLost {
		s.observe(id, at, was, lostMove(item, check.GetSource()))
	} else if !s.apart {
		s.dismiss(id)
	}
}

// dismiss has an item that cannot be read say nothing more about its store.
func (s *Judge) dismiss(itemID uint64) {
	was := s.Evidence.GetMoves()[itemID]
	s.dropSample(itemID)
	if s.paused() && s.isSuspect(s.Health.GetPause(), was) {
		s.watchHealing(itemID, s.Health.GetCheckedAtMs(), was, nil)
	}
}

// PolledSuspects gives, now and then, the polled items on which a pause rests. Pass those that nobody watches to Dismiss.
func (s *Judge) PolledSuspects() []uint64 {
	if !s.paused() || (s.Polled > 0 && !s.isProbeDue()) {
		return nil
	}
	var ids []uint64
	for _, id := range s.Evidence.GetSampled() {
		if move := s.Evidence.GetMoves()[id]; move.GetPolled() && s.isSuspect(s.Health.GetPause(), move) {
			ids = append(ids, id)
		}
	}
	return ids
}

// Dismiss takes in that an item will not be read again.
func (s *Judge) Dismiss(itemID uint64) {
	s.size = s.readable()
	s.dismiss(itemID)
}

package guard

import (
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// maxLostAge is how long a page without a price counts against its store. After that it is the page's own problem.
const maxLostAge = 48 * time.Hour

// handleFailure takes a failed check as evidence about the store. It neither confirms nor refutes a pending reading.
func (j *Judge) handleFailure(item *state.GuardItem, check *schemas.Check) {
	id, atMs, status := check.GetItemId(), check.GetObservedAtMs(), check.GetStatus()
	previousMove := j.Rules.moveAt(item, atMs)
	wasPricedRecently := atMs-check.GetLastPricedAtMs() < maxLostAge.Milliseconds()
	hasNoPrice := status == schemas.Status_STATUS_NO_PRICE || status == schemas.Status_STATUS_AMBIGUOUS
	isPermanent := status == schemas.Status_STATUS_GONE || status == schemas.Status_STATUS_DISALLOWED
	if !hasNoPrice && !isPermanent && wasPricedRecently {
		// The store may only be down. That does not show that its parser works, so a suspect stays a suspect.
		if !isSteady(previousMove) {
			j.updateSample(sample{itemID: id, atMs: atMs, move: previousMove})
		}
		return
	}

	// Many shops show no price for what is sold out. The check itself says "sold out" when fetch has forgotten the
	// item's last price, as it does when the item's watches are deleted and added again.
	isSoldOut := !isBuyable(item.GetAccepted()) || check.GetSoldOut()
	isLost := hasNoPrice && wasPricedRecently && !isSoldOut
	if isLost != item.GetPriceLost() {
		item.PriceLost = isLost
		j.markEdited(item)
	}
	switch {
	case isLost:
		move := newMove(state.Move_KIND_LOST, item, check.GetSource())
		j.weighSample(sample{itemID: id, atMs: atMs, move: move, previousMove: previousMove})
	case !j.isExcluded:
		j.dropUnreadable(id)
	}
}

// dropUnreadable removes an item that can no longer be read from the store's evidence. That may end a pause.
func (j *Judge) dropUnreadable(itemID uint64) {
	previousMove := j.Evidence.GetMoves()[itemID]
	j.removeSample(itemID)
	if j.isSuspect(previousMove) {
		j.trackRecovery(sample{itemID: itemID, atMs: j.Health.GetCheckedAtMs(), previousMove: previousMove})
	}
}

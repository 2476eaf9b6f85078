package guard

import (
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// Restore brings back what the guard knew of an item after it gave a verdict. Waits are counted afresh from the reading.
func (r Rules) Restore(item *state.GuardItem, price *schemas.Price) {
	seen := &state.Reading{Offer: price.GetOffer(), AtMs: price.GetObservedAtMs(), Source: price.GetSource(), Reason: price.GetReason()}
	seen.Implausible = r.isImplausible(item, seen)
	deadline := (&Judge{Rules: r}).deadline(item, seen)
	item.Item, item.AfterSoldOut = price.GetItem(), price.GetAfterSoldOut() && price.GetVerdict() == schemas.Verdict_VERDICT_UNCONFIRMED
	if byMs := price.GetClockShiftMs() - item.GetClockShiftMs(); byMs > 0 {
		shiftBack(item, byMs)
	}
	switch price.GetVerdict() {
	case schemas.Verdict_VERDICT_UNCONFIRMED:
		seen.DeadlineMs = deadline
		fallthrough
	case schemas.Verdict_VERDICT_ACCEPTED:
		if seen.GetAtMs() != item.GetAccepted().GetAtMs() {
			item.LastPlausible, item.Previous = plausibleOf(item), firmOf(item)
		}
		if seen.GetImplausible() && seen.GetDeadlineMs() == 0 {
			seen.TransientUntilMs = r.doubtEnd(seen)
		}
		item.Accepted, item.Held = seen, nil
	case schemas.Verdict_VERDICT_STANDING:
		if item.GetAccepted() == nil {
			item.Accepted = seen
		}
		return
	case schemas.Verdict_VERDICT_HELD:
		seen.DeadlineMs, item.Held, item.HoldState = deadline, seen, state.HoldState_HOLD_STATE_UNCONFIRMED
	case schemas.Verdict_VERDICT_QUARANTINED:
		item.Held, item.HoldState = seen, state.HoldState_HOLD_STATE_QUARANTINED
	case schemas.Verdict_VERDICT_GLITCH, schemas.Verdict_VERDICT_DISCARDED:
		if item.Held = nil; seen.GetAtMs() == item.GetAccepted().GetAtMs() {
			item.Accepted, item.Previous = item.GetPrevious(), nil
		}
	case schemas.Verdict_VERDICT_LATE, schemas.Verdict_VERDICT_UNSPECIFIED:
		return
	}
	item.ChangedAtMs = max(item.GetChangedAtMs(), seen.GetAtMs())
}

// RestoreSample gives an item that waits back its sample in its store's evidence. Its checks only refresh
// a sample, so without one it would never count as checked, and two such items would wait for each other.
func RestoreSample(evidence *state.Evidence, item *state.GuardItem) {
	if pending := pendingOf(item); pending != nil && len(evidence.GetSampled()) < maxSamples {
		evidence.Sampled = append(evidence.Sampled, item.GetItem().GetId())
		evidence.SampledAtMs = append(evidence.SampledAtMs, pending.GetAtMs())
	}
}

package guard

import (
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// rereadGapMs spreads the confirmations that a pause has put off, so that they cannot crowd out new ones.
const rereadGapMs = 250

// quarantine sets a reading aside until the pause ends.
func (j *Judge) quarantine(item *state.GuardItem, reading *state.Reading) {
	item.Held = reading
	item.HoldState = quarantined
	item.LowestUnconfirmed = nil
	j.emitVerdict(item, reading, schemas.Verdict_VERDICT_QUARANTINED, state.ReasonStorePaused)
	j.listInPause(item)
}

// listInPause has an item reviewed when the pause ends, and offers it as an example of the fault.
func (j *Judge) listInPause(item *state.GuardItem) {
	j.Evidence.Quarantined = append(j.Evidence.Quarantined, idOf(item))
	j.addExample(item)
}

// applyPause deals with what was read of an item before its store was paused.
func (j *Judge) applyPause(item *state.GuardItem) {
	switch held := item.GetHeld(); {
	case held != nil && !isSetAside(item):
		j.quarantine(item, held)
	case held != nil:
		j.listInPause(item)
	case j.isCurrentSuspect(item):
		// The price was shown before the symptom was clear. History keeps a retraction for good, so the price is
		// quarantined as a new reading, a millisecond later.
		current := item.GetAccepted()
		j.retractCurrent(item, schemas.Verdict_VERDICT_DISCARDED, state.ReasonStorePaused)
		again := proto.CloneOf(current)
		again.AtMs++
		j.quarantine(item, again)
	default:
		item.HoldState = unconfirmed // Only a reading after the pause can confirm the current price.
		j.listInPause(item)
	}
}

// isCurrentSuspect reports whether an item's current price shows the fault, and has an earlier price to fall back on.
func (j *Judge) isCurrentSuspect(item *state.GuardItem) bool {
	if item.GetPrevious() == nil || item.GetPriceLost() {
		return false
	}
	return j.isSuspect(j.Rules.moveAt(item, j.Health.GetCheckedAtMs()))
}

// endQuarantine decides on a quarantined reading, by how the pause ended.
func (j *Judge) endQuarantine(item *state.GuardItem) {
	held, pause := item.GetHeld(), j.Evidence.GetEnded()
	switch ending := j.Evidence.GetEnding(); {
	case ending == endedByAccept:
		held.Move = nil
		held.Implausible = false
		j.accept(item, held, state.ReasonOperator)
	case ending == endedByDiscard:
		j.discardHeld(item, state.ReasonOperator)
	case j.Rules.showsFault(pause, held.GetMove()), isSharedMisread(pause, held):
		j.discardHeld(item, ReasonMisread)
	case held.GetAtMs() >= pause.GetLastSuspectAtMs():
		// It was read after the last sign of the fault, so it is judged like any new reading.
		clearHeld(item)
		j.giveFirstVerdict(item, held)
	default:
		j.holdForRereading(item, pause)
	}
}

// holdForRereading holds a quarantined reading that looks right but came from the broken parser.
// Only a reading from after the fault can confirm it.
func (j *Judge) holdForRereading(item *state.GuardItem, pause *state.Pause) {
	held := item.GetHeld()
	held.Reason = state.ReasonStorePaused
	held.Implausible = j.Rules.isImplausible(item, held)
	held.DeadlineMs = max(j.deadlineFor(item, held), pause.GetLastSuspectAtMs()+1)
	j.hold(item, held)
	// A rise is not urgent, and can wait for the check of the whole store that follows a pause.
	if minorOf(held) <= minorOf(baselineOf(item, held)) {
		j.requestReread(item, held)
	}
}

func (j *Judge) discardHeld(item *state.GuardItem, reason string) {
	j.reject(item, item.GetHeld(), schemas.Verdict_VERDICT_DISCARDED, reason)
	item.HoldState = discarded
}

// requestReread asks for a recheck that a pause has put off, at the next free time after the reading's deadline.
func (j *Judge) requestReread(item *state.GuardItem, pending *state.Reading) {
	e := j.Evidence
	e.RereadUntilMs = max(e.GetRereadUntilMs()+rereadGapMs, j.Now.UnixMilli())
	j.requestRecheck(item, pending, max(pending.GetDeadlineMs(), e.GetRereadUntilMs()))
}

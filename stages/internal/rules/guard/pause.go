package guard

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// reminderInterval is how often the admins are reminded of a pause.
const reminderInterval = 24 * time.Hour

// The ways in which a pause ends.
const (
	endedByAccept   = state.PauseEnding_PAUSE_ENDING_ACCEPT
	endedByDiscard  = state.PauseEnding_PAUSE_ENDING_DISCARD
	endedByRecovery = state.PauseEnding_PAUSE_ENDING_HEALED
)

func (j *Judge) isPaused() bool { return j.Health.GetPause() != nil }

// needsOperator reports whether a store has a pause that only an operator can end. Such a pause has no pattern: an
// operator ordered it, or its evidence was lost in a restore.
func needsOperator(health *state.StoreHealth) bool {
	return health.GetPause() != nil && health.GetPause().GetPattern() == nil
}

// latestPause gives the store's pause, or else the last one that ended, or nil.
func (j *Judge) latestPause() *state.Pause { return cmp.Or(j.Health.GetPause(), j.Evidence.GetEnded()) }

// HandleCommand carries out an operator's command to pause or resume the store.
func (j *Judge) HandleCommand(command *schemas.StoreCommand) {
	action, note := command.GetAction(), command.GetNote()
	isPause := action == schemas.StoreAction_STORE_ACTION_PAUSE && !needsOperator(j.Health)
	isResume := action == schemas.StoreAction_STORE_ACTION_RESUME && j.isPaused()
	switch {
	case isPause:
		j.pause(&state.Pause{Reason: state.ReasonOperator, Detail: note})
	case isResume && command.GetAccept():
		j.resume(endedByAccept, "An operator accepted the quarantined prices. "+note)
	case isResume:
		j.resume(endedByDiscard, "An operator discarded the quarantined prices. "+note)
	}
}

// pause begins a pause, and queues the suspects and the items that await evidence for review.
func (j *Judge) pause(pause *state.Pause) {
	pause.SinceMs = j.Now.UnixMilli()
	j.Health.Pause = pause
	e := j.Evidence
	e.Review = slices.Concat(j.recentSuspects(), e.GetAwaiting(), e.GetReview())
	e.Awaiting = nil
	e.ProbedAtMs = j.Now.UnixMilli()
}

// resume ends the pause, and queues the quarantined items for review.
func (j *Judge) resume(ending state.PauseEnding, detail string) {
	pause := j.Health.GetPause()
	if pause.GetNotifiedAtMs() == 0 {
		j.reportPause() // A pause that ends within its first batch still goes on record.
	}
	e := j.Evidence
	// What was read during the pause must not pause the store again by itself.
	for _, itemID := range e.GetSampled() {
		if ending != endedByRecovery || j.isSuspect(e.GetMoves()[itemID]) {
			j.setMove(itemID, silentMove)
		}
	}
	j.Health.Pause = nil
	e.Ended = pause
	e.Ending = ending
	e.Review = append(e.Review, e.GetQuarantined()...)
	e.Quarantined = nil
	e.RereadUntilMs = 0
	e.Probed = 0
	if ending != endedByAccept {
		j.Out.CheckAll = true // The discarded prices must be read again, the most wanted first.
	}

	reason := state.ReasonOperator
	if ending == endedByRecovery {
		reason = ReasonRecovered
	}
	j.emitStoreEvent(&schemas.StoreEvent{
		Action: schemas.StoreAction_STORE_ACTION_RESUME,
		Reason: reason,
		Detail: strings.TrimSpace(detail),
	})
}

// reportPause emits the event for a new pause, or a reminder of an old one if that is due.
func (j *Judge) reportPause() {
	pause := j.Health.GetPause()
	action := schemas.StoreAction_STORE_ACTION_PAUSE
	if pause.GetNotifiedAtMs() != 0 {
		if j.Now.UnixMilli() < pause.GetNotifiedAtMs()+reminderInterval.Milliseconds() {
			return
		}
		action = schemas.StoreAction_STORE_ACTION_REMIND
	}
	pause.NotifiedAtMs = j.Now.UnixMilli()
	j.emitStoreEvent(&schemas.StoreEvent{
		Action:   action,
		Reason:   pause.GetReason(),
		Detail:   pause.GetDetail(),
		Suspects: pause.GetSuspects(),
	})
}

package notify

import (
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// An unreachable alert is looked at again after 1/unreachableAgeDivisor of its age, within these bounds.
const (
	unreachableAgeDivisor = 10
	minUnreachableWait    = time.Second
	maxUnreachableWait    = time.Hour
	// unreachableWaitEach, times the number of such alerts, raises the lower bound for a large inbox.
	unreachableWaitEach = 10 * time.Millisecond
)

// KeepWaiting puts a review's unreachable alerts back into the inbox, until the user has a channel for them or their
// back-off is over. It gives an outcome for each that has not had to wait before, and the time of the next review.
// For an inbox with nothing left in it, that is the end of its life.
func KeepWaiting(
	inbox *state.Inbox, review Review, to Recipient, factsOf FactsFunc, now time.Time,
) (outcomes []*schemas.Outcome, wakeAt time.Time) {
	alerts := review.Unreachable
	if to.User == nil {
		// Either the user's watches are about to be deleted too, or the user is about to be restored.
		alerts = slices.DeleteFunc(alerts, func(alert *schemas.Alert) bool { return ageOf(alert, now) > InboxLife })
	}
	inbox.Pending = append(inbox.Pending, alerts...)

	reportedUntilMs := inbox.GetUnreachableUntilMs()
	for _, alert := range alerts {
		if alert.GetDecidedAtMs() <= reportedUntilMs {
			continue
		}
		reason := ReasonNoChannel
		if to.HasChannelFor(factsOf(alert).Watch) {
			reason = ReasonChannelFailing
		}
		outcomes = append(outcomes, NewOutcome(alert, schemas.Disposition_DISPOSITION_PENDING, reason, now))
		inbox.UnreachableUntilMs = max(inbox.GetUnreachableUntilMs(), alert.GetDecidedAtMs())
	}

	wait := InboxLife
	if !review.AgainAt.IsZero() {
		wait = review.AgainAt.Sub(now)
	}
	least := max(minUnreachableWait, time.Duration(len(alerts))*unreachableWaitEach)
	for _, alert := range alerts {
		wait = min(wait, max(ageOf(alert, now)/unreachableAgeDivisor, least), maxUnreachableWait)
	}
	return outcomes, now.Add(wait)
}

func ageOf(alert *schemas.Alert, now time.Time) time.Duration {
	return now.Sub(time.UnixMilli(alert.GetDecidedAtMs()))
}

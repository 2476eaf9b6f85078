package notify

import (
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// QueuedPeriod exceeds the longest that limits hold an alert back.
// The id of an alert that was put into a message is kept for one to two periods.
const QueuedPeriod = 3 * 24 * time.Hour

// NextQueuedPeriod gives a user's queued alerts for a new period, without the ids of the period before last.
// Its argument may be nil.
func NextQueuedPeriod(queued *state.QueuedAlerts) *state.QueuedAlerts {
	return &state.QueuedAlerts{EarlierAlertIds: queued.GetAlertIds(), LostDigestsAtMs: queued.GetLostDigestsAtMs()}
}

// AddQueued notes that some alerts have been put into messages.
func AddQueued(queued *state.QueuedAlerts, alertIDs []uint64) {
	queued.AlertIds = append(queued.AlertIds, alertIDs...)
	slices.Sort(queued.AlertIds)
	queued.AlertIds = slices.Compact(queued.AlertIds)
}

// DropQueued removes, in place, the alerts that have already been put into a message.
//
// When Redis goes back in time, old alerts are read again. They must neither go into new messages nor be withdrawn,
// which would make their watches alert again under new ids.
func DropQueued(queued *state.QueuedAlerts, alerts []*schemas.Alert) []*schemas.Alert {
	return slices.DeleteFunc(alerts, func(alert *schemas.Alert) bool {
		_, isRecent := slices.BinarySearch(queued.GetAlertIds(), alert.GetId())
		_, isEarlier := slices.BinarySearch(queued.GetEarlierAlertIds(), alert.GetId())
		return isRecent || isEarlier
	})
}

// NoteLostDigest records the time of a digest that reached nobody, for [RefreshInbox] to take off the user's limits.
func NoteLostDigest(queued *state.QueuedAlerts, digestAtMs int64) {
	queued.LostDigestsAtMs = appendBounded(queued.GetLostDigestsAtMs(), digestAtMs, maxRefunds)
}

package notify

import (
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

const (
	// InboxLife is how long an empty inbox is kept, for its counts of messages and to recognise a repeated alert.
	InboxLife = 7 * 24 * time.Hour
	// maxRecentAlerts is how many alert ids an inbox remembers for that.
	maxRecentAlerts = 256
	// maxMorningWait exceeds any wait for the next morning.
	maxMorningWait = 36 * time.Hour
)

// RefreshInbox brings a stored inbox up to date with what has happened since it was saved: digests that reached
// nobody, changes to the user's channels, and a clock that stepped back. It comes before any other use of the inbox.
func RefreshInbox(inbox *state.Inbox, to Recipient, queued *state.QueuedAlerts, now time.Time) {
	Refund(inbox, queued.GetLostDigestsAtMs())
	NoteChannels(inbox, to.Channels, now)
	dropFutureTimes(inbox, now)
}

// dropFutureTimes mends the times that were written before the clock stepped back, so that no wait grows longer.
func dropFutureTimes(inbox *state.Inbox, now time.Time) {
	nowMs := now.UnixMilli()
	inbox.GatheringSinceMs = min(inbox.GetGatheringSinceMs(), nowMs)
	inbox.LastMessageAtMs = min(inbox.GetLastMessageAtMs(), nowMs)
	inbox.CheckingSinceMs = min(inbox.GetCheckingSinceMs(), nowMs)
	inbox.ChannelsChangedAtMs = min(inbox.GetChannelsChangedAtMs(), nowMs)
	if inbox.GetNotBeforeMs() > now.Add(maxMorningWait).UnixMilli() {
		inbox.NotBeforeMs = 0
	}
}

// watchKind is a watch and a kind of alert. An inbox holds at most one alert for each.
type watchKind struct {
	watchID uint64
	kind    schemas.AlertKind
}

func watchKindOf(alert *schemas.Alert) watchKind {
	return watchKind{watchID: alert.GetWatchId(), kind: alert.GetKind()}
}

// Accept adds alerts to an inbox. It gives the alerts that had not come before, and the waiting alerts
// of the same watches that they replace.
func Accept(inbox *state.Inbox, alerts []*schemas.Alert, now time.Time) (accepted, superseded []*schemas.Alert) {
	opensDigest := len(inbox.GetPending()) == 0 || inbox.GetGatheringSinceMs() == 0
	indexes := make(map[watchKind]int, len(inbox.GetPending()))
	for at, waiting := range inbox.GetPending() {
		indexes[watchKindOf(waiting)] = at
	}
	for _, alert := range alerts {
		isNew := remember(inbox, alert)
		at, hasWaiting := indexes[watchKindOf(alert)]
		switch {
		case !isNew, hasWaiting && inbox.Pending[at].GetId() == alert.GetId():
			continue
		case hasWaiting:
			superseded = append(superseded, inbox.Pending[at])
			inbox.Pending[at] = alert
		default:
			indexes[watchKindOf(alert)] = len(inbox.Pending)
			inbox.Pending = append(inbox.Pending, alert)
		}
		accepted = append(accepted, alert)
	}
	if opensDigest && len(accepted) > 0 {
		inbox.GatheringSinceMs = now.UnixMilli()
	}
	return accepted, superseded
}

// remember adds an alert's id to an inbox's recent ids, and reports whether it was not among them yet.
func remember(inbox *state.Inbox, alert *schemas.Alert) (isNew bool) {
	recent := inbox.GetRecentAlertIds()
	if slices.Contains(recent, alert.GetId()) {
		return false
	}
	inbox.RecentAlertIds = appendBounded(recent, alert.GetId(), maxRecentAlerts)
	return true
}

// appendBounded appends a value to a list, and drops the oldest values so that at most limit are left.
func appendBounded[T any](list []T, value T, limit int) []T {
	excess := max(len(list)+1-limit, 0)
	return append(list[excess:], value)
}

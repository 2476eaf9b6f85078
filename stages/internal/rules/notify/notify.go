// Package notify decides when a user's waiting notifications become a message.
package notify

import (
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/schemas"
)

// Rules limit how often a user hears from us. They delay and group; they never discard.
type Rules struct {
	config.Notify
	// FreshFor is how old an item's last check may be when its notification is sent. Zero means any age.
	FreshFor time.Duration
}

// New gives the rules that a config asks for.
func New(cfg config.Config) Rules {
	return Rules{Notify: cfg.Notify, FreshFor: cfg.FreshFor()}
}

// Preferences are a user's own limits.
type Preferences struct {
	Zone   *time.Location
	Quiet  *schemas.QuietHours
	Hourly bool
}

// Why a notification waits.
const (
	ReasonDigest    = "gathering_digest"
	ReasonMinGap    = "message_gap"
	ReasonDailyCap  = "daily_cap"
	ReasonNoChannel = "no_channel"
	ReasonResting   = "channel_failing"
	ReasonQuiet     = "quiet_hours"
	ReasonChecking  = "checking_price"
)

// Why it is withdrawn.
const (
	ReasonSuperseded   = "superseded"
	ReasonPriceGone    = "price_gone"
	ReasonStorePaused  = "store_paused"
	ReasonWatchStopped = "watch_stopped"
	ReasonWatchEdited  = "watch_edited"
	ReasonRecovered    = "checks_recovered"
)

const (
	morningHour = 8
	// maxRecentAlerts is how many ids are remembered, to know an alert that comes twice.
	maxRecentAlerts = 256
	// MaxRefunds is how many of a user's latest messages can still be taken off the day's count.
	MaxRefunds = 32
)

// slot is what at most one waiting alert can hold.
type slot struct {
	watchID uint64
	kind    schemas.AlertKind
}

func slotOf(alert *schemas.Alert) slot { return slot{alert.GetWatchId(), alert.GetKind()} }

// Accept adds alerts to an inbox. It gives those that had not come before, and
// the waiting alerts of the same watches that they replace.
func Accept(inbox *state.Inbox, alerts []*schemas.Alert, now time.Time) (accepted, superseded []*schemas.Alert) {
	opensDigest := len(inbox.GetPending()) == 0 || inbox.GetGatheringSinceMs() == 0
	places := make(map[slot]int, len(inbox.GetPending()))
	for at, waiting := range inbox.GetPending() {
		places[slotOf(waiting)] = at
	}
	for _, alert := range alerts {
		at, isTaken := places[slotOf(alert)]
		switch {
		case !IsNew(inbox, alert), isTaken && inbox.Pending[at].GetId() == alert.GetId():
			continue
		case isTaken:
			superseded, inbox.Pending[at] = append(superseded, inbox.Pending[at]), alert
		default:
			places[slotOf(alert)], inbox.Pending = len(inbox.Pending), append(inbox.Pending, alert)
		}
		accepted = append(accepted, alert)
	}
	if opensDigest && len(accepted) > 0 {
		inbox.GatheringSinceMs = now.UnixMilli()
	}
	return accepted, superseded
}

// IsNew reports whether an alert comes for the first time, and remembers it.
func IsNew(inbox *state.Inbox, alert *schemas.Alert) bool {
	recent := inbox.GetRecentAlertIds()
	if slices.Contains(recent, alert.GetId()) {
		return false
	}
	inbox.RecentAlertIds = append(inbox.RecentAlertIds[max(len(recent)+1-maxRecentAlerts, 0):], alert.GetId())
	return true
}

// ReleaseAt gives the earliest time for the inbox's next message, and the rule that sets it.
// A wait for the morning is noted in the inbox, so that midnight does not end it.
func (r Rules) ReleaseAt(inbox *state.Inbox, habits Preferences, now time.Time) (time.Time, string) {
	at, reason := time.UnixMilli(inbox.GetGatheringSinceMs()).Add(r.DigestWait), ReasonDigest
	last, gap := time.UnixMilli(inbox.GetLastMessageAtMs()).In(habits.Zone), r.MinGap
	if habits.Hourly {
		gap = max(gap, time.Hour)
	}
	if gapEnd := last.Add(gap); gapEnd.After(at) {
		at, reason = gapEnd, ReasonMinGap
	}
	if r.DailyCap > 0 && int(inbox.GetMessagesThatDay()) >= r.DailyCap && isSameDay(last, now) && isSameDay(last, at) {
		inbox.NotBeforeMs = time.Date(last.Year(), last.Month(), last.Day()+1, morningHour, 0, 0, 0, habits.Zone).UnixMilli()
	}
	if morning := time.UnixMilli(inbox.GetNotBeforeMs()); morning.After(at) {
		at, reason = morning, ReasonDailyCap
	}
	if end, isQuiet := habits.quietUntil(slices.MaxFunc([]time.Time{at, now}, time.Time.Compare)); isQuiet {
		at, reason = end, ReasonQuiet
	}
	if at.After(now) {
		inbox.Checking, inbox.CheckingSinceMs = nil, 0 // A check made by now will be old by then.
	}
	return at, reason
}

// quietUntil gives the end of the quiet hours that a time is in, if it is in any.
func (h Preferences) quietUntil(at time.Time) (time.Time, bool) {
	local := at.In(h.Zone)
	from, to, minute := int(h.Quiet.GetFromMinute()), int(h.Quiet.GetToMinute()), local.Hour()*60+local.Minute()
	day := local.Day()
	switch {
	case from <= minute && minute < to, to < from && minute < to:
	case to < from && from <= minute:
		day++
	default:
		return time.Time{}, false
	}
	end := time.Date(local.Year(), local.Month(), day, 0, to, 0, 0, h.Zone)
	if !end.After(at) { // The clocks went back, and this is the second time that they show the end.
		end = end.Add(time.Hour)
	}
	return end, true
}

// CountMessage notes that a message goes out now.
func CountMessage(inbox *state.Inbox, zone *time.Location, now time.Time) {
	if !isSameDay(time.UnixMilli(inbox.GetLastMessageAtMs()).In(zone), now) {
		inbox.MessagesThatDay, inbox.CountedAtMs = 0, nil
	}
	inbox.MessagesThatDay++
	inbox.CountedAtMs = append(inbox.CountedAtMs[max(len(inbox.CountedAtMs)+1-MaxRefunds, 0):], now.UnixMilli())
	inbox.LastMessageAtMs, inbox.NotBeforeMs = now.UnixMilli(), 0
}

// isSameDay judges in the zone of local.
func isSameDay(local, other time.Time) bool {
	other = other.In(local.Location())
	return local.Year() == other.Year() && local.YearDay() == other.YearDay()
}

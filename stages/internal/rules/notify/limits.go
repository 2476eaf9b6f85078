package notify

import (
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

const (
	// morningHour is when the alerts that the daily cap held back go out, on the user's next day.
	morningHour    = 8
	minutesPerHour = 60
	// maxRefunds is how many of a user's latest messages can still be taken off the day's count.
	maxRefunds = 32
	// maxSleep is how often a long wait is looked at, since the user may change the settings that cause it.
	maxSleep = 15 * time.Minute
)

// Preferences are the limits that a user has chosen.
type Preferences struct {
	Zone  *time.Location
	Quiet *schemas.QuietHours
	// Hourly asks for at least an hour between messages.
	Hourly bool
}

// ReleaseAt gives the earliest time for an inbox's next message, and the limit that sets it.
// A wait for the morning is noted in the inbox, so that midnight does not end it.
func (r Rules) ReleaseAt(inbox *state.Inbox, prefs Preferences, now time.Time) (at time.Time, reason string) {
	at, reason = time.UnixMilli(inbox.GetGatheringSinceMs()).Add(r.DigestWait), ReasonDigest

	last := time.UnixMilli(inbox.GetLastMessageAtMs()).In(prefs.Zone)
	gap := r.MinGap
	if prefs.Hourly {
		gap = max(gap, time.Hour)
	}
	if gapEnd := last.Add(gap); gapEnd.After(at) {
		at, reason = gapEnd, ReasonMinGap
	}

	isAtCap := r.DailyCap > 0 && int(inbox.GetMessagesThatDay()) >= r.DailyCap
	if isAtCap && isSameDay(last, now) && isSameDay(last, at) {
		inbox.NotBeforeMs = nextMorning(last).UnixMilli()
	}
	if morning := time.UnixMilli(inbox.GetNotBeforeMs()); morning.After(at) {
		at, reason = morning, ReasonDailyCap
	}

	sendAt := slices.MaxFunc([]time.Time{at, now}, time.Time.Compare)
	if end, isQuiet := prefs.quietUntil(sendAt); isQuiet {
		at, reason = end, ReasonQuiet
	}
	if at.After(now) {
		inbox.Checking, inbox.CheckingSinceMs = nil, 0 // A check that is made now will be old by then.
	}
	return at, reason
}

// WakeAt gives when to look again at an inbox or a job that waits until some time.
func WakeAt(until, now time.Time) time.Time { return now.Add(min(until.Sub(now), maxSleep)) }

// quietUntil reports whether a time is in the user's quiet hours, and gives their end if it is.
func (p Preferences) quietUntil(at time.Time) (end time.Time, isQuiet bool) {
	from, to := int(p.Quiet.GetFromMinute()), int(p.Quiet.GetToMinute())
	spansMidnight := to < from
	local := at.In(p.Zone)
	minute := local.Hour()*minutesPerHour + local.Minute()

	var endDay int
	switch {
	case minute < to && (from <= minute || spansMidnight):
		endDay = local.Day()
	case from <= minute && spansMidnight:
		endDay = local.Day() + 1
	default:
		return time.Time{}, false
	}
	end = time.Date(local.Year(), local.Month(), endDay, 0, to, 0, 0, p.Zone)
	if !end.After(at) {
		// Summer time has ended, so the clocks show this time twice. The second is meant.
		end = end.Add(time.Hour)
	}
	return end, true
}

// CountMessage counts a digest that goes out now against the user's limits.
func CountMessage(inbox *state.Inbox, zone *time.Location, now time.Time) {
	if !isSameDay(time.UnixMilli(inbox.GetLastMessageAtMs()).In(zone), now) {
		inbox.MessagesThatDay, inbox.CountedAtMs = 0, nil
	}
	inbox.MessagesThatDay++
	inbox.CountedAtMs = appendBounded(inbox.GetCountedAtMs(), now.UnixMilli(), maxRefunds)
	inbox.LastMessageAtMs = now.UnixMilli()
	inbox.NotBeforeMs = 0
}

// Refund undoes CountMessage for the digests that reached nobody. It may be given the same times again.
func Refund(inbox *state.Inbox, lostAtMs []int64) {
	before := len(inbox.GetCountedAtMs())
	inbox.CountedAtMs = slices.DeleteFunc(inbox.CountedAtMs, func(atMs int64) bool {
		return slices.Contains(lostAtMs, atMs)
	})
	left := len(inbox.GetCountedAtMs())
	if left == before {
		return
	}
	inbox.MessagesThatDay -= int32(before - left)
	inbox.NotBeforeMs = 0
	switch {
	case left > 0:
		inbox.LastMessageAtMs = inbox.GetCountedAtMs()[left-1]
	case inbox.GetMessagesThatDay() == 0:
		inbox.LastMessageAtMs = 0
	}
}

func nextMorning(local time.Time) time.Time {
	return time.Date(local.Year(), local.Month(), local.Day()+1, morningHour, 0, 0, 0, local.Location())
}

// isSameDay reports whether two times are on the same date in the time zone of the first.
func isSameDay(local, other time.Time) bool {
	other = other.In(local.Location())
	return local.Year() == other.Year() && local.YearDay() == other.YearDay()
}

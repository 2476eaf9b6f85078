package notify

import (
	"cmp"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

const (
	// maxDigestHold is how long a digest waits for the checks of some of its items, before the rest go ahead.
	maxDigestHold = time.Minute
	// maxCheckWait ends the wait for an item that nothing checks. One whose checks fail is withdrawn by then.
	maxCheckWait = 25 * time.Hour
	// maxInFlight is how long a change is taken to be on its way from dedup to match.
	maxInFlight = time.Minute
	// An inbox that waits for checks is looked at again after half its wait so far, within these.
	minLookAgain, maxLookAgain = 200 * time.Millisecond, 5 * time.Minute
)

// Withdrawal is an alert that is not sent after all.
type Withdrawal struct {
	Alert  *schemas.Alert
	Reason string
}

// Review is what becomes of an inbox whose turn has come. What it does not hand over stays in the inbox.
type Review struct {
	Send      []*schemas.Alert
	Withdrawn []Withdrawal
	// Unreachable have no channel to go to, so no check is spent on them. The caller keeps them.
	Unreachable []*schemas.Alert
	// Check lists the alerts whose items must now be checked. Each is listed once.
	Check []*schemas.Alert
	// AgainAt is set if any stay.
	AgainAt time.Time
}

// Review checks waiting alerts against how things stand. One that was deferred is sent only after a fresh check.
func (r Rules) Review(inbox *state.Inbox, factsOf func(*schemas.Alert) Facts, now time.Time) (review Review) {
	sinceMs := cmp.Or(inbox.GetCheckingSinceMs(), now.UnixMilli())
	waited := now.Sub(time.UnixMilli(sinceMs))
	asked := make(map[uint64]bool, len(inbox.GetChecking()))
	for _, id := range inbox.GetChecking() {
		asked[id] = true
	}
	var waiting []*schemas.Alert
	inbox.Checking = nil
	for _, alert := range inbox.GetPending() {
		facts := factsOf(alert)
		switch reason := whyWithdraw(alert, facts, now); {
		case reason != "":
			review.Withdrawn = append(review.Withdrawn, Withdrawal{alert, reason})
		case facts.Unreachable:
			review.Unreachable = append(review.Unreachable, alert)
		case alert.GetOffer() != nil && waited < maxCheckWait && r.isOld(facts, sinceMs):
			waiting, inbox.Checking = append(waiting, alert), append(inbox.Checking, alert.GetId())
			if !asked[alert.GetId()] {
				review.Check = append(review.Check, alert)
			}
		case alert.GetOffer() != nil && isChanging(facts, now):
			waiting = append(waiting, alert)
		default:
			review.Send = append(review.Send, alert)
		}
	}
	if inbox.Pending, inbox.CheckingSinceMs = waiting, 0; len(waiting) == 0 {
		inbox.GatheringSinceMs = 0 // The next alert opens a digest, even if unreachable ones are put back.
		return review
	}
	inbox.CheckingSinceMs, review.AgainAt = sinceMs, now.Add(min(max(waited/2, minLookAgain), maxLookAgain))
	if waited < min(r.FreshFor, maxDigestHold) {
		inbox.Pending, review.Send = slices.Concat(review.Send, waiting), nil
	}
	return review
}

// isOld is false for a pushed price, since nobody can be asked for a newer one.
func (r Rules) isOld(facts Facts, atMs int64) bool {
	switch facts.Standing.GetCurrent().GetSource() {
	case schemas.Source_SOURCE_PUSH, schemas.Source_SOURCE_IMPORT, schemas.Source_SOURCE_UNSPECIFIED:
		return false
	default:
		return r.FreshFor > 0 && facts.Seen.GetPricedAtMs() < atMs-r.FreshFor.Milliseconds()
	}
}

// isChanging reports whether the last check found a change on which the guard's verdict has yet to arrive.
func isChanging(facts Facts, now time.Time) bool {
	standing, changedAtMs := facts.Standing, facts.Seen.GetChangedAtMs()
	return facts.Seen.GetHash() != standing.GetCurrent().GetOffer().Hash() && now.Sub(time.UnixMilli(changedAtMs)) < maxInFlight &&
		max(standing.GetCurrent().GetSinceMs(), standing.GetHeldAtMs(), standing.GetSeenAtMs()) < changedAtMs
}

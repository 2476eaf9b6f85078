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
	// maxCheckWait ends the wait for an item that nothing checks.
	// If an item's checks fail instead, its alert has been withdrawn by then.
	maxCheckWait = 25 * time.Hour
	// maxVerdictWait is how long a change is taken to be on its way from dedup to match.
	maxVerdictWait = time.Minute
	// An inbox that waits for checks is reviewed again after half of its wait so far, within these bounds.
	minReviewGap = 200 * time.Millisecond
	maxReviewGap = 5 * time.Minute
)

// Withdrawal is an alert that is not sent after all.
type Withdrawal struct {
	Alert  *schemas.Alert
	Reason string
}

// Review is what becomes of the alerts of an inbox that is due.
// The alerts in Send, Withdrawn and Unreachable have left the inbox, and all others stay.
type Review struct {
	Send      []*schemas.Alert
	Withdrawn []Withdrawal
	// Unreachable alerts have no channel to go to, so no check is spent on them. See [KeepWaiting].
	Unreachable []*schemas.Alert
	// Check lists the alerts whose items must now be checked. Later reviews do not list them again.
	Check []*schemas.Alert
	// AgainAt is the time of the next review, if any alert stays.
	AgainAt time.Time
}

// Review checks an inbox's alerts against the current prices and watches.
// An alert whose item was not checked lately is sent only after a fresh check.
func (r Rules) Review(inbox *state.Inbox, factsOf FactsFunc, now time.Time) Review {
	sinceMs := cmp.Or(inbox.GetCheckingSinceMs(), now.UnixMilli())
	waited := now.Sub(time.UnixMilli(sinceMs))
	wasAsked := make(map[uint64]bool, len(inbox.GetChecking()))
	for _, id := range inbox.GetChecking() {
		wasAsked[id] = true
	}

	var (
		review  Review
		waiting []*schemas.Alert
	)
	inbox.Checking = nil
	for _, alert := range inbox.GetPending() {
		facts := factsOf(alert)
		hasPrice := alert.GetOffer() != nil
		switch reason := whyWithdraw(alert, facts, now); {
		case reason != "":
			review.Withdrawn = append(review.Withdrawn, Withdrawal{Alert: alert, Reason: reason})
		case facts.Unreachable:
			review.Unreachable = append(review.Unreachable, alert)
		case hasPrice && waited < maxCheckWait && r.needsCheck(facts, sinceMs):
			waiting = append(waiting, alert)
			inbox.Checking = append(inbox.Checking, alert.GetId())
			if !wasAsked[alert.GetId()] {
				review.Check = append(review.Check, alert)
			}
		case hasPrice && awaitsVerdict(facts, now):
			waiting = append(waiting, alert)
		default:
			review.Send = append(review.Send, alert)
		}
	}

	inbox.Pending = waiting
	if len(waiting) == 0 {
		inbox.CheckingSinceMs = 0
		inbox.GatheringSinceMs = 0 // The next alert opens a digest, even if unreachable alerts are put back.
		return review
	}
	inbox.CheckingSinceMs = sinceMs
	review.AgainAt = now.Add(min(max(waited/2, minReviewGap), maxReviewGap))
	if waited < min(r.FreshFor, maxDigestHold) {
		inbox.Pending = slices.Concat(review.Send, waiting)
		review.Send = nil
	}
	return review
}

// needsCheck reports whether an item's last check was already too old at a time.
// It is false for a pushed or imported price, since nobody can be asked for a newer one.
func (r Rules) needsCheck(facts Facts, atMs int64) bool {
	switch facts.Price.GetCurrent().GetSource() {
	case schemas.Source_SOURCE_PUSH, schemas.Source_SOURCE_IMPORT, schemas.Source_SOURCE_UNSPECIFIED:
		return false
	default:
		return r.FreshFor > 0 && facts.LastCheck.GetPricedAtMs() < atMs-r.FreshFor.Milliseconds()
	}
}

// awaitsVerdict reports whether the last check found a change on which the guard's verdict has yet to arrive.
func awaitsVerdict(facts Facts, now time.Time) bool {
	current := facts.Price.GetCurrent()
	lastVerdictMs := max(current.GetSinceMs(), facts.Price.GetHeldAtMs(), facts.Price.GetSeenAtMs())
	changedAtMs := facts.LastCheck.GetChangedAtMs()
	return facts.LastCheck.GetHash() != current.GetOffer().Hash() &&
		changedAtMs > lastVerdictMs &&
		now.Sub(time.UnixMilli(changedAtMs)) < maxVerdictWait
}

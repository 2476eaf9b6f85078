package notify

import (
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// reviewLife is how long a review stands for an attempt that has yet to be reported. Within it, an
// attempt that died with its process is repeated unchanged, so that the receiver knows it by its id.
const reviewLife = 5 * time.Minute

// NewJob gives a message's first state.
func NewJob(message *schemas.Message) *state.Job {
	if message.GetFirstAttempt() > 0 {
		return &state.Job{Message: message, Attempt: message.GetFirstAttempt()}
	}
	return &state.Job{Message: message, Attempt: 1, ReviewedAtMs: message.GetCreatedAtMs()}
}

// NextAttempt moves a job past an attempt that is to be retried.
func NextAttempt(job *state.Job, failed *schemas.Attempt) {
	job.Attempt = failed.GetNumber() + 1
	job.ReviewedAtMs = 0
	job.InDoubt = false
}

// NeedsReview reports whether a job's attempt is a retry or comes late. Notices for admins never need one.
func NeedsReview(job *state.Job, now time.Time) bool {
	alerts := job.GetMessage().GetAlerts()
	return len(alerts) > 0 && alerts[0].GetWatchId() != 0 && now.Sub(time.UnixMilli(job.GetReviewedAtMs())) > reviewLife
}

// JobReview is what becomes of a message before an attempt.
type JobReview struct {
	// Expired is set if the message is too old to be tried.
	Expired   bool
	Withdrawn []Withdrawal
	// Rest holds what is left of a message that cannot go whole. Other content needs another id.
	Rest []*schemas.Message
	// Check lists the alerts whose items must now be checked.
	Check []*schemas.Alert
	// AgainAt is set if the whole message waits.
	AgainAt time.Time
}

// Ends reports whether the message is never to be tried again.
func (j JobReview) Ends() bool { return j.Expired || len(j.Withdrawn) > 0 || len(j.Rest) > 0 }

// GoesWhole reports whether the attempt is to be made now.
func (j JobReview) GoesWhole() bool { return !j.Ends() && j.AgainAt.IsZero() }

// ReviewJob gives a message's alerts the review of a first send, once the user's quiet hours are over.
// An alert is Unreachable in its facts if its watch no longer asks for the message's channel.
func (r Rules) ReviewJob(job *state.Job, habits Preferences, factsOf func(*schemas.Alert) Facts, now time.Time) JobReview {
	message := job.GetMessage()
	if now.Sub(time.UnixMilli(message.GetCreatedAtMs())) > GiveUpAfter {
		return JobReview{Expired: true}
	}
	if end, isQuiet := habits.quietUntil(now); isQuiet {
		job.Checking, job.CheckingSinceMs = nil, 0 // A check made by now will be old by then.
		return JobReview{AgainAt: end}
	}

	var result JobReview
	inbox := &state.Inbox{Checking: job.GetChecking(), CheckingSinceMs: min(job.GetCheckingSinceMs(), now.UnixMilli())}
	for _, alert := range message.GetAlerts() {
		if reason := whyOutdated(alert, factsOf(alert)); reason != "" {
			result.Withdrawn = append(result.Withdrawn, Withdrawal{alert, reason})
		} else {
			inbox.Pending = append(inbox.Pending, alert)
		}
	}
	review := r.Review(inbox, factsOf, now)
	result.Withdrawn = append(result.Withdrawn, review.Withdrawn...)
	for _, alert := range review.Unreachable {
		result.Withdrawn = append(result.Withdrawn, Withdrawal{alert, ReasonWatchEdited})
	}
	job.Checking, job.CheckingSinceMs = inbox.GetChecking(), inbox.GetCheckingSinceMs()

	switch whole := len(message.GetAlerts()); whole {
	case len(review.Send):
		job.ReviewedAtMs = now.UnixMilli()
	case len(inbox.GetPending()):
		result.Check, result.AgainAt = review.Check, review.AgainAt
	default:
		result.Rest = restOf(job, review.Send, inbox.GetPending())
	}
	return result
}

// whyOutdated covers what the gate settles before its review: it replaces a waiting
// alert with its watch's next, and gives a restock the price of the moment.
func whyOutdated(alert *schemas.Alert, facts Facts) string {
	if tellings := facts.Told.GetAlerts(); len(tellings) > 0 {
		newest := tellings[len(tellings)-1]
		if newest.GetAlertId() != alert.GetId() && newest.GetAlertedAtMs() > alert.GetDecidedAtMs() {
			return ReasonSuperseded
		}
	}
	told, current := alert.GetOffer().GetPrice(), facts.Standing.GetCurrent().GetOffer().GetPrice()
	isDearer := current.GetCurrency() != told.GetCurrency() || current.GetMinor() > told.GetMinor()
	if alert.GetKind() == schemas.AlertKind_ALERT_KIND_BACK_IN_STOCK && isDearer {
		return ReasonPriceGone
	}
	return ""
}

// restOf gives a message for each part that has alerts. Each is reviewed when it arrives.
func restOf(job *state.Job, parts ...[]*schemas.Alert) (rest []*schemas.Message) {
	for _, alerts := range parts {
		if len(alerts) > 0 {
			message := messageFrom(job, job.GetMessage().GetChannelId(), alerts)
			message.FirstAttempt = job.GetAttempt()
			rest = append(rest, message)
		}
	}
	return rest
}

// messageFrom makes another message of a job's digest. Its id follows from its content.
func messageFrom(job *state.Job, channelID uint64, alerts []*schemas.Alert) *schemas.Message {
	from := job.GetMessage()
	ids := []uint64{from.GetId(), uint64(job.GetAttempt()), channelID}
	for _, alert := range alerts {
		ids = append(ids, alert.GetId())
	}
	return &schemas.Message{
		Id: ident.Derive("message", ident.Pack(ids...)), UserId: from.GetUserId(), ChannelId: channelID,
		Alerts: alerts, CreatedAtMs: from.GetCreatedAtMs(),
	}
}

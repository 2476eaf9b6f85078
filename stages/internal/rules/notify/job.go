package notify

import (
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// reviewLife is how long a review stays valid for an attempt that has yet to be reported. Within it, an attempt
// that died with its process is repeated unchanged, so that the receiver can recognise it by its id.
const reviewLife = 5 * time.Minute

// NewJob gives the job that delivers a message.
func NewJob(message *schemas.Message) *state.Job {
	if message.GetFirstAttempt() > 0 {
		// The message is the rest of an earlier one. It takes over the count of attempts, and needs a review.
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

// NeedsReview reports whether a job's attempt is a retry or comes late. A notice never needs a review.
func NeedsReview(job *state.Job, now time.Time) bool {
	alerts := job.GetMessage().GetAlerts()
	sinceReview := now.Sub(time.UnixMilli(job.GetReviewedAtMs()))
	return len(alerts) > 0 && !IsNotice(alerts[0]) && sinceReview > reviewLife
}

// IsExpired reports whether a job's message is too old to be tried.
func IsExpired(job *state.Job, now time.Time) bool {
	return now.Sub(time.UnixMilli(job.GetMessage().GetCreatedAtMs())) > GiveUpAfter
}

// JobReview is what becomes of a message before an attempt.
type JobReview struct {
	// Expired is set if the message is too old to be tried.
	Expired   bool
	Withdrawn []Withdrawal
	// Rest holds what is left of a message that cannot go whole. These are new messages,
	// since one message id always has the same content.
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

// ReviewJob gives a message's alerts the same review as before their first send, once the user's quiet hours are over.
// An alert's facts must say Unreachable if its watch no longer asks for the message's channel.
func (r Rules) ReviewJob(job *state.Job, prefs Preferences, factsOf FactsFunc, now time.Time) JobReview {
	if IsExpired(job, now) {
		return JobReview{Expired: true}
	}
	if end, isQuiet := prefs.quietUntil(now); isQuiet {
		job.Checking, job.CheckingSinceMs = nil, 0 // A check that is made now will be old by then.
		return JobReview{AgainAt: end}
	}

	var result JobReview
	alerts := job.GetMessage().GetAlerts()
	// The alerts are put into an inbox of their own, which is what Review takes.
	inbox := &state.Inbox{Checking: job.GetChecking(), CheckingSinceMs: min(job.GetCheckingSinceMs(), now.UnixMilli())}
	for _, alert := range alerts {
		if reason := whyOutdated(alert, factsOf(alert)); reason != "" {
			result.Withdrawn = append(result.Withdrawn, Withdrawal{Alert: alert, Reason: reason})
		} else {
			inbox.Pending = append(inbox.Pending, alert)
		}
	}
	review := r.Review(inbox, factsOf, now)
	result.Withdrawn = append(result.Withdrawn, review.Withdrawn...)
	for _, alert := range review.Unreachable {
		result.Withdrawn = append(result.Withdrawn, Withdrawal{Alert: alert, Reason: ReasonWatchEdited})
	}
	job.Checking, job.CheckingSinceMs = inbox.GetChecking(), inbox.GetCheckingSinceMs()

	switch {
	case len(review.Send) == len(alerts):
		job.ReviewedAtMs = now.UnixMilli()
	case len(inbox.GetPending()) == len(alerts):
		result.Check = review.Check
		result.AgainAt = review.AgainAt
	default:
		result.Rest = restOf(job, review.Send, inbox.GetPending())
	}
	return result
}

// whyOutdated gives a reason to withdraw an alert that only a job can have, or "". In an inbox, the watch's next
// alert would have replaced this one, and a restock would have been given the current price.
func whyOutdated(alert *schemas.Alert, facts Facts) string {
	if logged := facts.AlertLog.GetAlerts(); len(logged) > 0 {
		newest := logged[len(logged)-1]
		if newest.GetAlertId() != alert.GetId() && newest.GetAlertedAtMs() > alert.GetDecidedAtMs() {
			return ReasonSuperseded
		}
	}
	alerted := alert.GetOffer().GetPrice()
	current := facts.Price.GetCurrent().GetOffer().GetPrice()
	isWorse := current.GetCurrency() != alerted.GetCurrency() || current.GetMinor() > alerted.GetMinor()
	if alert.GetKind() == schemas.AlertKind_ALERT_KIND_BACK_IN_STOCK && isWorse {
		return ReasonPriceGone
	}
	return ""
}

// restOf gives a message for each part that has alerts. Each is reviewed again when it arrives.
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

// messageFrom makes another message of a job's digest. Its id is derived from its content.
func messageFrom(job *state.Job, channelID uint64, alerts []*schemas.Alert) *schemas.Message {
	from := job.GetMessage()
	ids := []uint64{from.GetId(), uint64(job.GetAttempt()), channelID}
	for _, alert := range alerts {
		ids = append(ids, alert.GetId())
	}
	return &schemas.Message{
		Id:          ident.Derive("message", ident.Pack(ids...)),
		UserId:      from.GetUserId(),
		ChannelId:   channelID,
		Alerts:      alerts,
		CreatedAtMs: from.GetCreatedAtMs(),
	}
}

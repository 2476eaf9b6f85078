package notify

import (
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// slowAttempt is the first attempt that follows a wait of several minutes. From then on, retries
// are rare enough for each to ask again a channel that has refused the digest.
const slowAttempt = 11

// DigestResult is what an outcome settles about its alert.
type DigestResult int

const (
	// Unsettled means that a channel is still trying, or that the alert's fate was known before.
	Unsettled DigestResult = iota
	// Reached means that a channel got the alert, or may have. It counts as told.
	Reached
	// Lost means that no channel got the alert and none is left to try. It does not count as told.
	Lost
)

// DigestKey names the digest that went out to a user at a time.
func DigestKey(userID uint64, atMs int64) string { return ident.Pack(userID, uint64(atMs)) }

// DigestTime gives the time in a digest's key.
func DigestTime(key string) time.Time { return time.UnixMilli(int64(ident.Unpack(key, 1))) }

// DigestKeyOf names the digest that an outcome belongs to. It is empty for one that concerns no
// message, and for a notice to admins, which no watch would fire again.
func DigestKeyOf(outcome *schemas.Outcome) string {
	if len(outcome.GetChannelIds()) == 0 || outcome.GetAlert().GetWatchId() == 0 {
		return ""
	}
	return DigestKey(outcome.GetAlert().GetUserId(), outcome.GetDigestAtMs())
}

// RecordOutcome applies one of a digest's outcomes. The digest is over once it has no unreached alert.
func RecordOutcome(digest *state.Digest, outcome *schemas.Outcome) DigestResult {
	alertID, channels := outcome.GetAlert().GetId(), outcome.GetChannelIds()
	if outcome.GetDisposition() == schemas.Disposition_DISPOSITION_SENDING {
		if digest.Unreached == nil {
			digest.Unreached = map[uint64]*state.OpenChannels{}
		}
		digest.Unreached[alertID] = &state.OpenChannels{ChannelIds: slices.Clone(channels)}
		return Unsettled
	}
	trying := digest.GetUnreached()[alertID]
	if trying == nil {
		return Unsettled
	}
	switch outcome.GetDisposition() {
	case schemas.Disposition_DISPOSITION_SENT, schemas.Disposition_DISPOSITION_UNKNOWN:
		digest.Reached = true
		delete(digest.Unreached, alertID)
		return Reached
	case schemas.Disposition_DISPOSITION_FAILED:
		digest.FailedChannelIds = withID(digest.GetFailedChannelIds(), channels[0])
	default:
	}
	trying.ChannelIds = slices.DeleteFunc(trying.ChannelIds, func(id uint64) bool { return id == channels[0] })
	if len(trying.GetChannelIds()) > 0 {
		return Unsettled
	}
	delete(digest.Unreached, alertID)
	return Lost
}

// RecordMessage notes that a message's channel is trying its alerts.
func RecordMessage(digest *state.Digest, message *schemas.Message) {
	for _, alert := range message.GetAlerts() {
		if trying := digest.GetUnreached()[alert.GetId()]; trying != nil {
			trying.ChannelIds = withID(trying.GetChannelIds(), message.GetChannelId())
		}
	}
}

// FallbackMessages gives messages that take a job's unreached alerts to the working channels that have not had them,
// so that a channel which is added or mended need not wait for another's retries to run out.
func FallbackMessages(
	digest *state.Digest, job *state.Job, working []*schemas.Channel, factsOf func(*schemas.Alert) Facts,
) (detours []*schemas.Message) {
	// A channel that is off now will have been mended by the time it is seen again.
	digest.FailedChannelIds = slices.DeleteFunc(digest.FailedChannelIds, func(id uint64) bool {
		return !slices.ContainsFunc(working, func(to *schemas.Channel) bool { return to.GetId() == id })
	})
	for _, to := range working {
		if job.GetAttempt() < slowAttempt && slices.Contains(digest.GetFailedChannelIds(), to.GetId()) {
			continue
		}
		var alerts []*schemas.Alert
		for _, alert := range job.GetMessage().GetAlerts() {
			trying := digest.GetUnreached()[alert.GetId()]
			if trying != nil && !slices.Contains(trying.GetChannelIds(), to.GetId()) && GoesTo(factsOf(alert).Watch, to) {
				alerts = append(alerts, alert)
			}
		}
		if len(alerts) > 0 {
			detour := messageFrom(job, to.GetId(), alerts)
			RecordMessage(digest, detour)
			detours = append(detours, detour)
		}
	}
	return detours
}

// GoesTo reports whether a watch asks for a channel's kind.
func GoesTo(watch *schemas.Watch, to *schemas.Channel) bool {
	return len(watch.GetChannels()) == 0 || slices.Contains(watch.GetChannels(), to.GetKind())
}

func withID(ids []uint64, id uint64) []uint64 {
	if slices.Contains(ids, id) {
		return ids
	}
	return append(ids, id)
}

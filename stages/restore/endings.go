package restore

import (
	"slices"

	"github.com/pricetide/pricetide/schemas"
)

// ending is a message and the attempt that closed it. The send stage writes the outcome of each of its
// alerts only when it has read that attempt, and Redis may have been lost before then.
type ending struct {
	message *schemas.Message
	attempt *schemas.Attempt
}

// dispositions gives the outcome that follows from each result that closes a message.
var dispositions = map[schemas.Result]schemas.Disposition{
	schemas.Result_RESULT_SENT:    schemas.Disposition_DISPOSITION_SENT,
	schemas.Result_RESULT_FAILED:  schemas.Disposition_DISPOSITION_FAILED,
	schemas.Result_RESULT_UNKNOWN: schemas.Disposition_DISPOSITION_UNKNOWN,
}

// close takes in a message's last attempt.
func (l *ledger) close(attempt *schemas.Attempt) {
	message := l.open[attempt.GetMessageId()].GetMessage()
	// The send stage writes a cancellation together with its outcomes.
	if attempt.GetResult() != schemas.Result_RESULT_CANCELLED {
		for _, alert := range message.GetAlerts() {
			l.unsettled[alert.GetId()] = append(l.unsettled[alert.GetId()], ending{message: message, attempt: attempt})
		}
	}
	delete(l.open, attempt.GetMessageId())
	l.closed[attempt.GetMessageId()] = true
}

// settle drops the endings that an outcome was written for.
// An outcome that names no channel counts for each of the alert's messages that ended that way.
func (l *ledger) settle(outcome *schemas.Outcome) {
	id := outcome.GetAlert().GetId()
	l.unsettled[id] = slices.DeleteFunc(l.unsettled[id], func(e ending) bool {
		channels := outcome.GetChannelIds()
		isOfChannel := len(channels) == 0 || channels[0] == e.message.GetChannelId()
		return isOfChannel && dispositions[e.attempt.GetResult()] == outcome.GetDisposition()
	})
	if len(l.unsettled[id]) == 0 {
		delete(l.unsettled, id)
	}
}

// endings gives the closed messages that lack an outcome, by message id.
func (l *ledger) endings() map[uint64]ending {
	endings := map[uint64]ending{}
	for _, ofAlert := range l.unsettled {
		for _, e := range ofAlert {
			endings[e.message.GetId()] = e
		}
	}
	return endings
}

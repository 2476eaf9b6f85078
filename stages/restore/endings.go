package restore

import (
	"slices"

	"github.com/pricetide/pricetide/schemas"
)

// ending is a message and the attempt that closed it. The sender writes the outcome of each of its
// alerts only when it has read that attempt, and Redis may have been lost before then.
type ending struct {
	message *schemas.Message
	attempt *schemas.Attempt
}

// lastWords gives the outcome that follows from each result that closes a message.
var lastWords = map[schemas.Result]schemas.Disposition{
	schemas.Result_RESULT_SENT:    schemas.Disposition_DISPOSITION_SENT,
	schemas.Result_RESULT_FAILED:  schemas.Disposition_DISPOSITION_FAILED,
	schemas.Result_RESULT_UNKNOWN: schemas.Disposition_DISPOSITION_UNKNOWN,
}

// close takes in a message's last attempt.
func (l *ledger) close(attempt *schemas.Attempt) {
	message := l.open[attempt.GetMessageId()].GetMessage()
	// The sender writes a cancellation together with its outcomes.
	if attempt.GetResult() != schemas.Result_RESULT_CANCELLED {
		for _, alert := range message.GetAlerts() {
			l.unsettled[alert.GetId()] = append(l.unsettled[alert.GetId()], ending{message, attempt})
		}
	}
	delete(l.open, attempt.GetMessageId())
	l.closed[attempt.GetMessageId()] = true
}

// settle takes in an outcome. One that names no channel answers for each of the alert's messages that ended that way.
func (l *ledger) settle(outcome *schemas.Outcome) {
	id := outcome.GetAlert().GetId()
	l.unsettled[id] = slices.DeleteFunc(l.unsettled[id], func(e ending) bool {
		channels := outcome.GetChannelIds()
		isOfChannel := len(channels) == 0 || channels[0] == e.message.GetChannelId()
		return isOfChannel && lastWords[e.attempt.GetResult()] == outcome.GetDisposition()
	})
	if len(l.unsettled[id]) == 0 {
		delete(l.unsettled, id)
	}
}

// endings gives, by message id, those that lack an outcome.
func (l *ledger) endings() map[uint64]ending {
	endings := map[uint64]ending{}
	for _, ofAlert := range l.unsettled {
		for _, e := range ofAlert {
			endings[e.message.GetId()] = e
		}
	}
	return endings
}

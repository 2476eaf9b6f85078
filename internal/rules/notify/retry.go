package notify

import (
	"time"

	"github.com/pricetide/pricetide/schemas"
)

const (
	firstRetry = time.Second
	maxRetry   = time.Hour
	// GiveUpAfter is the age at which a message that cannot be delivered fails.
	GiveUpAfter = 24 * time.Hour
)

// RetryAt gives the time of the attempt after one that may be retried; ok is false if the message is too old.
func RetryAt(message *schemas.Message, attempt *schemas.Attempt) (at time.Time, ok bool) {
	wait := min(firstRetry<<min(attempt.GetNumber()-1, 20), maxRetry)
	// Messages that failed together come back spread over a further half of the wait.
	wait += wait / 2 * time.Duration(message.GetId()%256) / 256
	at = time.UnixMilli(max(attempt.GetAtMs()+wait.Milliseconds(), attempt.GetRetryAtMs()))
	return at, at.Sub(time.UnixMilli(message.GetCreatedAtMs())) <= GiveUpAfter
}

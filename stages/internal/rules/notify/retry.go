package notify

import (
	"time"

	"github.com/pricetide/pricetide/schemas"
)

const (
	firstRetry = time.Second
	maxRetry   = time.Hour
	// An attempt that has not been reported is looked at again after an eighth of its message's age, within these.
	minAttemptWait, maxAttemptWait = 4 * time.Second, 5 * time.Minute
	// GiveUpAfter is the age at which a message that cannot be delivered fails.
	GiveUpAfter = 24 * time.Hour
)

// RetryAt gives the time of the attempt after one that may be retried; ok is false if the message is too old.
func RetryAt(message *schemas.Message, attempt *schemas.Attempt) (at time.Time, ok bool) {
	wait := spread(min(firstRetry<<min(attempt.GetNumber()-1, 20), maxRetry), message.GetId())
	at = time.UnixMilli(max(attempt.GetAtMs()+wait.Milliseconds(), attempt.GetRetryAtMs()))
	return at, at.Sub(time.UnixMilli(message.GetCreatedAtMs())) <= GiveUpAfter
}

// NextReviewAt gives the time to offer an attempt again, in case it found no room or died with its process.
// The wait grows with age, or a backlog would cost its size times the time that it takes to clear.
func NextReviewAt(messageID uint64, createdAt, now time.Time) time.Time {
	return now.Add(min(max(spread(now.Sub(createdAt)/8, messageID), minAttemptWait), maxAttemptWait))
}

// spread adds up to half of a wait, so that messages that wait together do not come back together.
func spread(wait time.Duration, messageID uint64) time.Duration {
	return wait + wait/512*time.Duration(messageID%256)
}

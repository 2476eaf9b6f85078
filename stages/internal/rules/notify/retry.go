package notify

import (
	"time"

	"github.com/pricetide/pricetide/schemas"
)

const (
	// GiveUpAfter is the age at which a message that cannot be delivered fails.
	GiveUpAfter = 24 * time.Hour

	// The wait before a retry doubles from firstRetry to maxRetry.
	firstRetry = time.Second
	maxRetry   = time.Hour
	// maxRetryDoublings takes firstRetry past maxRetry, and keeps the doubling from overflowing.
	maxRetryDoublings = 20

	// An attempt with no report is offered again after 1/reofferAgeDivisor of its message's age, within these bounds.
	reofferAgeDivisor = 8
	minReofferWait    = 4 * time.Second
	maxReofferWait    = 5 * time.Minute

	// jitterSteps is how many different amounts withJitter can add.
	jitterSteps = 256
)

// RetryAt gives the time of the attempt after one that may be retried; ok is false if the message is too old by then.
func RetryAt(message *schemas.Message, attempt *schemas.Attempt) (at time.Time, ok bool) {
	doublings := min(attempt.GetNumber()-1, maxRetryDoublings)
	wait := withJitter(min(firstRetry<<doublings, maxRetry), message.GetId())
	at = time.UnixMilli(max(attempt.GetAtMs()+wait.Milliseconds(), attempt.GetRetryAtMs()))
	return at, at.Sub(time.UnixMilli(message.GetCreatedAtMs())) <= GiveUpAfter
}

// ReofferAt gives the time to offer an attempt to the workers again, in case it found no room or died with its process.
// The wait grows with age. Otherwise a backlog would cost its size times the time that it takes to clear.
func ReofferAt(messageID uint64, createdAt, now time.Time) time.Time {
	wait := withJitter(now.Sub(createdAt)/reofferAgeDivisor, messageID)
	return now.Add(min(max(wait, minReofferWait), maxReofferWait))
}

// withJitter adds up to half of a wait, so that messages that wait together do not come back together.
func withJitter(wait time.Duration, messageID uint64) time.Duration {
	return wait + wait/(2*jitterSteps)*time.Duration(messageID%jitterSteps)
}

package channel

import (
	"time"

	"github.com/pricetide/pricetide/schemas"
)

// Result is how one attempt ended.
type Result struct {
	Result schemas.Result
	// Cause is in words for people, and never holds an address or a secret.
	Cause string
	// RetryAt is the earliest next try that the receiver allows, or zero.
	RetryAt time.Time
	// Gone means that the receiver wants no more messages, so the channel should be disabled.
	Gone bool
}

func sent() Result { return Result{Result: schemas.Result_RESULT_SENT} }

func retryLater(cause string) Result {
	return Result{Result: schemas.Result_RESULT_RETRY, Cause: cause}
}

func failed(cause string) Result { return Result{Result: schemas.Result_RESULT_FAILED, Cause: cause} }

// addressGone fails an attempt and has the channel disabled.
func addressGone(cause string) Result {
	return Result{Result: schemas.Result_RESULT_FAILED, Cause: cause, Gone: true}
}

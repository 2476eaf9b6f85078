package notify

import (
	"time"

	"github.com/pricetide/pricetide/schemas"
)

// task is one attempt at one message, for a worker to make.
type task struct {
	to *schemas.Channel
	// readAt is when the channel was read from the catalog.
	readAt  time.Time
	message *schemas.Message
	attempt int32
	lease   lease
}

// lease says whether this process still owns the partition that a task came from.
type lease interface{ Held() bool }

// attemptID identifies a task, and the report of its result.
type attemptID struct {
	message uint64
	number  int32
}

func (t task) id() attemptID { return attemptID{message: t.message.GetId(), number: t.attempt} }

func attemptIDOf(attempt *schemas.Attempt) attemptID {
	return attemptID{message: attempt.GetMessageId(), number: attempt.GetNumber()}
}

// taskStatus is what the pool remembers of a message's latest task.
type taskStatus struct {
	attempt int32
	// createdAtMs is the message's time.
	createdAtMs int64
	lease       lease
	// running is set from the start of the attempt until the broker has its report.
	running bool
}

// isActive reports whether the task is still this process's concern.
// Once the partition has moved, a task that has not begun is left to the next owner.
func (s taskStatus) isActive() bool { return s.running || s.lease.Held() }

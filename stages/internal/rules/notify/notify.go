// Package notify decides when and how a user's alerts are sent. Its functions do no I/O: they read and change the
// state that they are given. The notify stages, the restore and the simulator all call them.
//
// An alert reaches its user in six steps:
//
//  1. [Accept] puts it in the user's inbox (inbox.go).
//  2. [Rules.ReleaseAt] says when the user's limits allow the next message (limits.go).
//  3. At that time, [Rules.Review] checks each alert against the current price and watch (review.go, withdraw.go).
//     [KeepWaiting] holds back the alerts that cannot go yet (waiting.go).
//  4. [ComposeDigest] puts the rest into one message for each of the user's channels (compose.go, recipient.go).
//     Their ids are remembered, so that a replay cannot send them again (queued.go).
//  5. Each message is a job until it is delivered or given up. [Settle] takes in the result of an attempt, and
//     [Cancel] ends a job without one (settle.go). A retry waits (retry.go) and is reviewed again (job.go).
//  6. [RecordOutcome] follows which alerts of a digest have reached any channel (digest.go). The watch of an alert
//     that reached none may alert again, after a back-off (failures.go).
//
// The reasons that users see for all this are in reasons.go.
package notify

import (
	"time"

	"github.com/pricetide/pricetide/internal/config"
)

// Rules limit how often a user gets a message. They delay and group alerts, and never discard one.
type Rules struct {
	config.Notify
	// FreshFor is how old an item's last check may be when its alert is sent. Zero means any age.
	FreshFor time.Duration
}

// New gives the rules that a config asks for.
func New(cfg config.Config) Rules {
	return Rules{Notify: cfg.Notify, FreshFor: cfg.FreshFor()}
}

package config

import "time"

// Match says when a watch fires.
type Match struct {
	// RefirePercent is how far a price must fall below that of the last alert for the watch to fire again.
	RefirePercent float64 `key:"refire_percent" default:"2" validate:"min=0,max=100"`
	// RearmPercent is how far a price must rise above the target for the watch to re-arm.
	RearmPercent float64 `key:"rearm_percent" default:"2" validate:"min=0,max=100"`
	// MeanDropPercent is how far under the 7-day mean, or under the usual price, a watch with no target fires.
	MeanDropPercent float64 `key:"mean_drop_percent" default:"10" validate:"min=0,max=100"`
	// MinDropPercent is the smallest drop that can fire a watch by a percentage or as a new low.
	MinDropPercent float64 `key:"min_drop_percent" default:"2" validate:"min=0,max=100"`
	// MinHistory is how much price history the mean needs.
	MinHistory time.Duration `key:"min_history" default:"72h" validate:"min=0"`
	// BigDrop is an amount for each currency. A larger drop from the usual price fires a watch with no target,
	// whatever its percentage.
	BigDrop Amounts `key:"big_drop" default:"USD=50"`
}

// Notify spaces out messages.
type Notify struct {
	// DigestWait is the time for which alerts gather into one message.
	DigestWait time.Duration `key:"digest_wait" default:"1m" validate:"min=0"`
	// MinGap is the shortest time between messages to one user.
	MinGap time.Duration `key:"min_gap" default:"10m" validate:"min=0"`
	// Debounce is the shortest time between notifications for one watch.
	Debounce time.Duration `key:"debounce" default:"4h" validate:"min=0"`
	// DailyCap is the most messages a day to one user, or zero for no cap.
	DailyCap int `key:"daily_cap" default:"6" validate:"min=0"`
	// FailingChecks is how many checks in a row must fail before a watch's owner is notified.
	FailingChecks int `key:"failing_checks" default:"5" validate:"min=1"`
	// FailingAfter is how long those checks must have been failing.
	FailingAfter time.Duration `key:"failing_after" default:"24h" validate:"min=0"`
}

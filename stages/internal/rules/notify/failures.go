package notify

import (
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// After its alert has reached no channel, a watch backs off for the gap between messages,
// doubled at each further failure, within these bounds.
const (
	minBackoff = time.Second
	maxBackoff = 6 * time.Hour
	// maxBackoffDoublings takes minBackoff past maxBackoff, and keeps the doubling from overflowing.
	maxBackoffDoublings = 15
)

// NoteFailure adds to a watch's run of failures the outcome by which its alert was lost.
func NoteFailure(failures *state.FailureRun, outcome *schemas.Outcome) {
	failures.Count++
	failures.DigestAtMs = outcome.GetDigestAtMs()
	failures.FailedAtMs = outcome.GetAtMs()
}

// NoteChannels records the time if a user's working channels have changed since the last call.
func NoteChannels(inbox *state.Inbox, working []*schemas.Channel, now time.Time) {
	var hash uint64
	for _, ch := range working {
		hash ^= ident.Derive("channel", ident.Pack(ch.GetId()), ch.GetAddress(), ch.GetSecret())
	}
	if hash != inbox.GetChannelsHash() {
		inbox.ChannelsHash = hash
		inbox.ChannelsChangedAtMs = now.UnixMilli()
	}
}

// IsBackingOff reports whether it is too soon to send a watch's alert to the channels that failed its last one.
// Any change to the user's channels ends the back-off.
func (r Rules) IsBackingOff(inbox *state.Inbox, failures *state.FailureRun, now time.Time) bool {
	if failures.GetCount() == 0 || inbox.GetChannelsChangedAtMs() > failures.GetDigestAtMs() {
		return false
	}
	first := min(max(r.MinGap, minBackoff), maxBackoff)
	backoff := min(first<<min(failures.GetCount()-1, maxBackoffDoublings), maxBackoff)
	// The failure is in the future if the clock has stepped back since.
	sinceFailure := now.Sub(time.UnixMilli(failures.GetFailedAtMs())).Abs()
	return sinceFailure < backoff
}

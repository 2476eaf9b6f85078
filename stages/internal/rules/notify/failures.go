package notify

import (
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// A watch whose alert reached no channel rests for the gap between messages, doubled at each failure, within these.
const minRest, maxRest = time.Second, 6 * time.Hour

// NoteFailure adds to a watch's run the outcome by which its alert was lost.
func NoteFailure(failures *state.FailureRun, outcome *schemas.Outcome) {
	failures.Count++
	failures.DigestAtMs = outcome.GetDigestAtMs()
	failures.FailedAtMs = outcome.GetAtMs()
}

// NoteChannels notices when a user's working channels are no longer those of the last look.
func NoteChannels(inbox *state.Inbox, working []*schemas.Channel, now time.Time) {
	var hash uint64
	for _, to := range working {
		hash ^= ident.Derive("channel", ident.Pack(to.GetId()), to.GetAddress(), to.GetSecret())
	}
	if hash != inbox.GetChannelsHash() {
		inbox.ChannelsHash = hash
		inbox.ChannelsChangedAtMs = now.UnixMilli()
	}
}

// IsBackingOff reports whether it is too soon to offer a watch's alert to the channels that failed its last one.
// Any change to the user's channels ends the rest.
func (r Rules) IsBackingOff(inbox *state.Inbox, failures *state.FailureRun, now time.Time) bool {
	if failures.GetCount() == 0 || inbox.GetChannelsChangedAtMs() > failures.GetDigestAtMs() {
		return false
	}
	rest := min(max(r.MinGap, minRest), maxRest) << min(failures.GetCount()-1, 15)
	rested := now.Sub(time.UnixMilli(failures.GetFailedAtMs()))
	// A failure in the future is from before the clock stepped back.
	return rested.Abs() < min(rest, maxRest)
}

// Refund takes the digests that reached nobody off the user's limits. It may be given the same ones again.
func Refund(inbox *state.Inbox, lostAtMs []int64) {
	before := len(inbox.GetCountedAtMs())
	inbox.CountedAtMs = slices.DeleteFunc(inbox.CountedAtMs, func(atMs int64) bool { return slices.Contains(lostAtMs, atMs) })
	left := len(inbox.GetCountedAtMs())
	if left == before {
		return
	}
	inbox.MessagesThatDay -= int32(before - left)
	inbox.NotBeforeMs = 0
	switch {
	case left > 0:
		inbox.LastMessageAtMs = inbox.GetCountedAtMs()[left-1]
	case inbox.GetMessagesThatDay() == 0:
		inbox.LastMessageAtMs = 0
	}
}

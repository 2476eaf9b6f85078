package notify_test

import (
	"slices"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/internal/rules/notify"
)

func TestAReceiverThatKeepsRefusingIsAskedEverMoreRarely(t *testing.T) {
	inbox, failures, now := &state.Inbox{}, &state.FailureRun{}, noon
	var backoffs []int
	for range 70 {
		notify.NoteFailure(failures, &schemas.Outcome{AtMs: now.UnixMilli(), DigestAtMs: now.UnixMilli()})
		minutes := 0
		for ; defaults.IsBackingOff(inbox, failures, now); minutes++ {
			now = now.Add(time.Minute)
		}
		backoffs = append(backoffs, minutes)
	}
	if got := slices.Compact(backoffs); !slices.Equal(got, []int{10, 20, 40, 80, 160, 320, 360}) {
		t.Errorf("the backoffs are %v minutes", got)
	}
}

func TestAChangeOfChannelsEndsABackoff(t *testing.T) {
	hook := &schemas.Channel{Id: 1, Address: "https://example.com/hook"}
	for name, test := range map[string]struct {
		channels []*schemas.Channel
		backsOff bool
	}{
		"the same":  {[]*schemas.Channel{hook}, true},
		"one more":  {[]*schemas.Channel{hook, {Id: 2}}, false},
		"a new key": {[]*schemas.Channel{{Id: 1, Address: hook.GetAddress(), Secret: "new"}}, false},
	} {
		inbox, failures := &state.Inbox{}, &state.FailureRun{}
		notify.NoteChannels(inbox, []*schemas.Channel{hook}, noon)
		notify.NoteFailure(failures, &schemas.Outcome{AtMs: noon.UnixMilli(), DigestAtMs: noon.UnixMilli()})
		notify.NoteChannels(inbox, test.channels, noon.Add(time.Minute))
		if got := defaults.IsBackingOff(inbox, failures, noon.Add(time.Minute)); got != test.backsOff {
			t.Errorf("%s: backing off is %v", name, got)
		}
	}
}

func TestALostDigestIsRefundedOnce(t *testing.T) {
	inbox, prefs := &state.Inbox{}, notify.Preferences{Zone: time.UTC}
	yesterday, third := noon.Add(-24*time.Hour), noon.Add(2*time.Hour)
	for _, at := range []time.Time{yesterday, noon, noon.Add(time.Hour), third} {
		notify.CountMessage(inbox, time.UTC, at)
	}
	notify.Refund(inbox, []int64{yesterday.UnixMilli()})
	if _, reason := defaults.ReleaseAt(inbox, prefs, third); reason != notify.ReasonDailyCap {
		t.Errorf("after a refund for yesterday, the next message waits for %s", reason)
	}
	for range 2 {
		notify.Refund(inbox, []int64{third.UnixMilli()})
	}
	if at, reason := defaults.ReleaseAt(inbox, prefs, third); at.After(third) || inbox.GetMessagesThatDay() != 2 {
		t.Errorf("the next message waits until %v for %s, with %d counted", at, reason, inbox.GetMessagesThatDay())
	}
}

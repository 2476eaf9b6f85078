package notify_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/internal/rules/notify"
)

// retrying gives a job whose first attempt at all the shopper's alerts failed at noon.
func (s *shopper) retrying() *state.Job {
	job := notify.NewJob(&schemas.Message{Id: 7, ChannelId: 1, Alerts: s.inbox.GetPending(), CreatedAtMs: noon.UnixMilli()})
	notify.NextAttempt(job, &schemas.Attempt{Number: 1})
	return job
}

func (s *shopper) factsOf(alert *schemas.Alert) notify.Facts { return s.items[alert.GetId()] }

func (s *shopper) reviewJob(job *state.Job, quiet *schemas.QuietHours, at time.Time) string {
	review := defaults.ReviewJob(job, notify.Preferences{Zone: time.UTC, Quiet: quiet}, s.factsOf, at)
	var words []string
	for _, withdrawal := range review.Withdrawn {
		words = append(words, fmt.Sprint(withdrawal.Reason, " ", withdrawal.Alert.GetId()))
	}
	for _, alert := range review.Check {
		words = append(words, fmt.Sprint("check ", alert.GetId()))
	}
	for _, message := range review.Rest {
		words = append(words, fmt.Sprint("rest ", idsOf(message), " from attempt ", notify.NewJob(message).GetAttempt()))
	}
	switch {
	case review.Expired:
		words = append(words, "expired")
	case review.GoesWhole():
		words = append(words, "go")
	case !review.Ends():
		words = append(words, "wait until "+review.AgainAt.Format("15:04"))
	}
	return strings.Join(words, "; ")
}

func idsOf(message *schemas.Message) (ids []uint64) {
	for _, alert := range message.GetAlerts() {
		ids = append(ids, alert.GetId())
	}
	return ids
}

func TestARetryIsReviewedLikeAFirstSend(t *testing.T) {
	const rest = " 1; rest [2] from attempt 2"
	for name, test := range map[string]struct {
		change func(*notify.Facts, *schemas.Alert)
		want   string
	}{
		"no change": {func(*notify.Facts, *schemas.Alert) {}, "go"},
		"a new reading": {func(f *notify.Facts, _ *schemas.Alert) {
			f.LastCheck.Hash, f.LastCheck.ChangedAtMs = 1, noon.UnixMilli()+1
		}, "wait until 12:00"},
		"a rise":        {func(f *notify.Facts, _ *schemas.Alert) { f.Price.Current.Offer = dollars(101) }, "price_gone" + rest},
		"sold out":      {func(f *notify.Facts, _ *schemas.Alert) { f.Price.Current.Offer.Stock = schemas.Stock_STOCK_OUT }, "price_gone" + rest},
		"paused watch":  {func(f *notify.Facts, _ *schemas.Alert) { f.Watch.Paused = true }, "watch_stopped" + rest},
		"paused store":  {func(f *notify.Facts, _ *schemas.Alert) { f.StorePaused = true }, "store_paused" + rest},
		"other channel": {func(f *notify.Facts, _ *schemas.Alert) { f.Unreachable = true }, "watch_edited" + rest},
		"a newer alert": {func(f *notify.Facts, _ *schemas.Alert) {
			f.AlertLog = &state.AlertLog{Alerts: []*state.LoggedAlert{{AlertId: 1}, {AlertId: 8, AlertedAtMs: noon.UnixMilli()}}}
		}, "superseded" + rest},
		"a dearer restock": {func(f *notify.Facts, alert *schemas.Alert) {
			alert.Kind, alert.Offer, f.Watch.BackInStock = schemas.AlertKind_ALERT_KIND_BACK_IN_STOCK, dollars(90), true
		}, "price_gone" + rest},
	} {
		s := newShopper(1, 2)
		facts := s.items[1]
		test.change(&facts, s.inbox.GetPending()[0])
		s.items[1] = facts
		if got := s.reviewJob(s.retrying(), nil, noon.Add(2*time.Second)); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestARetryWaitsForTheMorningAndThenForItsChecks(t *testing.T) {
	s := newShopper(1, 2)
	job, night := s.retrying(), &schemas.QuietHours{FromMinute: 22 * 60, ToMinute: 7 * 60}
	morning := noon.Add(19 * time.Hour)
	expect := func(at time.Time, want string) {
		t.Helper()
		if got := s.reviewJob(job, night, at); got != want {
			t.Errorf("at %v: got %q, want %q", at, got, want)
		}
	}
	expect(noon.Add(11*time.Hour), "wait until 07:00")
	expect(morning, "check 1; check 2; wait until 07:00")
	s.check(2, 100, morning.Add(time.Second))
	expect(morning.Add(2*time.Second), "wait until 07:00")
	expect(morning.Add(time.Minute), "rest [2] from attempt 2; rest [1] from attempt 2")
	expect(noon.Add(notify.GiveUpAfter+time.Second), "expired")
}

func TestOnlyARetryOrALateAttemptNeedsAReview(t *testing.T) {
	retry := newShopper(1).retrying()
	first := notify.NewJob(retry.GetMessage())
	notice := notify.NewJob(&schemas.Message{Alerts: []*schemas.Alert{{Id: 1}}})
	for name, test := range map[string]struct {
		job   *state.Job
		after time.Duration
		want  bool
	}{
		"a first attempt": {first, time.Minute, false},
		"a late one":      {first, time.Hour, true},
		"a retry":         {retry, time.Second, true},
		"a notice":        {notice, time.Hour, false},
	} {
		if got := notify.NeedsReview(test.job, noon.Add(test.after)); got != test.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestAFallbackSparesAChannelThatRefusedUntilItIsMendedOrRetriesAreSlow(t *testing.T) {
	s, digest := newShopper(1), &state.Digest{}
	job, channels := s.retrying(), []*schemas.Channel{{Id: 1}, {Id: 2}}
	follow := func(disposition schemas.Disposition, channelIDs ...uint64) notify.DigestResult {
		return notify.RecordOutcome(digest, &schemas.Outcome{Alert: s.inbox.GetPending()[0], Disposition: disposition, ChannelIds: channelIDs})
	}
	expect := func(when string, working []*schemas.Channel, want int) {
		t.Helper()
		if got := notify.FallbackMessages(digest, job, working, s.factsOf); len(got) != want {
			t.Errorf("%s: got %v, want %d fallbacks", when, got, want)
		}
	}
	follow(schemas.Disposition_DISPOSITION_SENDING, 1, 2)
	expect("both are trying", channels, 0)
	follow(schemas.Disposition_DISPOSITION_FAILED, 2)
	expect("the second has refused", channels, 0)
	expect("it is off", channels[:1], 0)
	expect("it is on again", channels, 1)
	expect("it is trying again", channels, 0)
	follow(schemas.Disposition_DISPOSITION_FAILED, 2)
	job.Attempt = 11
	expect("retries are slow", channels, 1)
	if first, last := follow(schemas.Disposition_DISPOSITION_FAILED, 1), follow(schemas.Disposition_DISPOSITION_FAILED, 2); first != notify.Unsettled || last != notify.Lost {
		t.Errorf("the last two failures give the results %v and %v", first, last)
	}
}

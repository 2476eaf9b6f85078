package notify_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/internal/rules/notify"
)

func describe(outcomes []*schemas.Outcome) (words []string) {
	for _, outcome := range outcomes {
		words = append(words, fmt.Sprint(enum.Name(outcome.GetDisposition()), " ", outcome.GetReason()))
	}
	return words
}

func TestSettle(t *testing.T) {
	const current, earlier = 2, 1
	for name, test := range map[string]struct {
		number int32
		result schemas.Result
		age    time.Duration
		step   notify.JobStep
		want   []string
	}{
		"sent":               {current, schemas.Result_RESULT_SENT, 0, notify.Close, []string{"sent target_met"}},
		"sent, but earlier":  {earlier, schemas.Result_RESULT_SENT, 0, notify.Close, []string{"sent target_met"}},
		"an earlier failure": {earlier, schemas.Result_RESULT_FAILED, 0, notify.Ignore, nil},
		"refused":            {current, schemas.Result_RESULT_FAILED, 0, notify.Close, []string{"failed delivery_failed"}},
		"in doubt":           {current, schemas.Result_RESULT_UNKNOWN, 0, notify.Close, []string{"unknown delivery_in_doubt"}},
		"busy":               {current, schemas.Result_RESULT_RETRY, 0, notify.Retry, nil},
		"busy for too long":  {current, schemas.Result_RESULT_RETRY, notify.GiveUpAfter, notify.Close, []string{"failed delivery_failed"}},
		"cancelled":          {earlier, schemas.Result_RESULT_CANCELLED, 0, notify.Close, nil},
	} {
		message := &schemas.Message{Alerts: []*schemas.Alert{{Reason: "target_met"}}, CreatedAtMs: noon.UnixMilli()}
		now := noon.Add(test.age)
		attempt := &schemas.Attempt{Number: test.number, Result: test.result, AtMs: now.UnixMilli()}
		got := notify.Settle(&state.Job{Message: message, Attempt: current}, attempt, now)
		if got.Step != test.step || !slices.Equal(describe(got.Outcomes), test.want) || got.RetryAt.After(now) != (test.step == notify.Retry) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAnUnreachableAlertIsReportedOnceAndLookedAtLessOftenAsItAges(t *testing.T) {
	s := newShopper(1)
	s.inbox.Pending[0].DecidedAtMs = noon.UnixMilli()
	unreachable := func(alert *schemas.Alert) notify.Facts {
		facts := s.factsOf(alert)
		facts.Unreachable = true
		return facts
	}
	for _, test := range []struct {
		age, wait time.Duration
		want      []string
	}{
		{0, time.Second, []string{"pending no_channel"}},
		{10 * time.Minute, time.Minute, nil},
		{20 * time.Hour, time.Hour, nil},
	} {
		now := noon.Add(test.age)
		review := defaults.Review(&s.inbox, unreachable, now)
		outcomes, wakeAt := notify.KeepWaiting(&s.inbox, review, notify.Recipient{User: &schemas.User{}}, s.factsOf, now)
		if got := describe(outcomes); !slices.Equal(got, test.want) || wakeAt.Sub(now) != test.wait || len(s.inbox.GetPending()) != 1 {
			t.Errorf("after %s: got %q and a wait of %s, leaving %v", test.age, got, wakeAt.Sub(now), s.inbox.GetPending())
		}
	}
}

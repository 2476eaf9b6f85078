package notify_test

import (
	"slices"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/internal/rules/notify"
)

func TestReleaseAt(t *testing.T) {
	const layout = "01-02 15:04"
	rules := notify.Rules{Notify: config.Notify{DigestWait: time.Minute, MinGap: 10 * time.Minute, DailyCap: 3}}
	// Clocks in New York go forward on 8 March 2026.
	full := []string{"03-07 01:00", "03-07 12:00", "03-07 22:00"}
	for _, zoneName := range []string{"UTC", "America/New_York", "Asia/Kathmandu", "Pacific/Kiritimati"} {
		zone, err := time.LoadLocation(zoneName)
		if err != nil {
			t.Fatal(err)
		}
		local := func(text string) time.Time {
			at, _ := time.ParseInLocation("2006-"+layout, "2026-"+text, zone)
			return at.UTC()
		}
		for _, test := range []struct {
			sent                  []string
			arrives, want, reason string
		}{
			{nil, "03-07 09:00", "03-07 09:01", notify.ReasonDigest},
			{full[:2], "03-07 12:01", "03-07 12:10", notify.ReasonMinGap},
			{full, "03-07 23:00", "03-08 08:00", notify.ReasonDailyCap},
			{full, "03-08 00:00", "03-08 00:01", notify.ReasonDigest},
			{append(full[:3:3], "03-08 08:00"), "03-08 09:00", "03-08 09:01", notify.ReasonDigest},
		} {
			inbox, now := &state.Inbox{}, local(test.arrives)
			for _, sent := range test.sent {
				notify.CountMessage(inbox, zone, local(sent))
			}
			notify.Accept(inbox, []*schemas.Alert{{Id: 1}}, now)
			// Asking again later, even past midnight, changes nothing.
			for _, asked := range []time.Time{now, local(test.want).Add(-time.Second)} {
				if at, reason := rules.ReleaseAt(inbox, notify.Preferences{Zone: zone}, asked); !at.Equal(local(test.want)) || reason != test.reason {
					t.Errorf("%s, %+v: got %s for %s", zoneName, test, at.In(zone).Format(layout), reason)
				}
			}
		}
	}
}

func TestAcceptKeepsTheNewestAlertOfEachWatchAndKind(t *testing.T) {
	old, newer := &schemas.Alert{Id: 1, WatchId: 1}, &schemas.Alert{Id: 2, WatchId: 1}
	restock := &schemas.Alert{Id: 3, WatchId: 1, Kind: schemas.AlertKind_ALERT_KIND_BACK_IN_STOCK}
	inbox := &state.Inbox{}
	notify.Accept(inbox, []*schemas.Alert{old}, time.UnixMilli(5))
	accepted, superseded := notify.Accept(inbox, []*schemas.Alert{newer, old, restock, newer}, time.UnixMilli(9))
	want := []*schemas.Alert{newer, restock}
	if !slices.Equal(accepted, want) || !slices.Equal(inbox.GetPending(), want) || !slices.Equal(superseded, []*schemas.Alert{old}) || inbox.GetGatheringSinceMs() != 5 {
		t.Errorf("accepted %v and superseded %v, leaving %v", accepted, superseded, inbox)
	}
}

func TestWhyWithdraw(t *testing.T) {
	offer := func(minor int64) *schemas.Offer {
		return &schemas.Offer{Price: &schemas.Money{Minor: minor, Currency: "USD"}}
	}
	for name, test := range map[string]struct {
		change func(*notify.Facts)
		want   string
	}{
		"cheaper":        {func(f *notify.Facts) { f.Price.Current.Offer = offer(99) }, ""},
		"dearer":         {func(f *notify.Facts) { f.Price.Current.Offer = offer(101) }, notify.ReasonPriceGone},
		"sold out":       {func(f *notify.Facts) { f.Price.Current.Offer.Stock = schemas.Stock_STOCK_OUT }, notify.ReasonPriceGone},
		"another seller": {func(f *notify.Facts) { f.Price.Current.Offer.Seller = "Outlet" }, notify.ReasonPriceGone},
		"in doubt":       {func(f *notify.Facts) { f.Price.InDoubt = true }, notify.ReasonPriceGone},
		"store paused":   {func(f *notify.Facts) { f.StorePaused = true }, notify.ReasonStorePaused},
		"deleted":        {func(f *notify.Facts) { f.Watch = nil }, notify.ReasonWatchStopped},
		"paused":         {func(f *notify.Facts) { f.Watch.Paused = true }, notify.ReasonWatchStopped},
		"expired":        {func(f *notify.Facts) { f.Watch.ExpiresAtMs = 1 }, notify.ReasonWatchStopped},
		"lower target":   {func(f *notify.Facts) { f.Watch.Target = &schemas.Target{TenThousandths: 9999} }, notify.ReasonWatchEdited},
	} {
		facts := notify.Facts{Watch: &schemas.Watch{}, Price: &state.ItemPrice{Current: &state.Quote{Offer: offer(100), Confirmed: true}}}
		test.change(&facts)
		inbox, got := &state.Inbox{Pending: []*schemas.Alert{{Kind: schemas.AlertKind_ALERT_KIND_PRICE_DROP, Offer: offer(100)}}}, ""
		review := notify.Rules{}.Review(inbox, func(*schemas.Alert) notify.Facts { return facts }, time.UnixMilli(1))
		for _, withdrawal := range review.Withdrawn {
			got = withdrawal.Reason
		}
		if got != test.want || len(review.Send)+len(review.Withdrawn) != 1 {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestRetryAt(t *testing.T) {
	const hourMs = 3_600_000
	for _, test := range []struct {
		attempt *schemas.Attempt
		wantMs  int64
		ok      bool
	}{
		{&schemas.Attempt{Number: 1}, 1000, true},
		{&schemas.Attempt{Number: 4}, 8000, true},
		{&schemas.Attempt{Number: 99}, hourMs, true},
		{&schemas.Attempt{Number: 1, RetryAtMs: 5000}, 5000, true},
		{&schemas.Attempt{Number: 1, AtMs: 24 * hourMs}, 24*hourMs + 1000, false},
	} {
		if at, ok := notify.RetryAt(&schemas.Message{Id: 256}, test.attempt); at.UnixMilli() != test.wantMs || ok != test.ok {
			t.Errorf("after %v: got %d, %t", test.attempt, at.UnixMilli(), ok)
		}
	}
}

func TestABacklogIsLookedAtLessOftenAsItAges(t *testing.T) {
	created, looks := time.UnixMilli(0), 0
	if first := notify.ReofferAt(255, created, created); first.Sub(created) != 4*time.Second {
		t.Errorf("a new message is looked at after %s", first.Sub(created))
	}
	for now := created; now.Sub(created) < time.Hour; looks++ {
		next := notify.ReofferAt(0, created, now)
		if next.Sub(now) > 5*time.Minute {
			t.Fatalf("at the age of %s, the wait is %s", now.Sub(created), next.Sub(now))
		}
		now = next
	}
	if looks > 50 {
		t.Errorf("%d looks in an hour", looks)
	}
}

func TestAlertsWithNoChannelDoNotCutTheNextDigestShort(t *testing.T) {
	s := newShopper(1)
	review := defaults.Review(&s.inbox, func(*schemas.Alert) notify.Facts {
		facts := s.items[1]
		facts.Unreachable = true
		return facts
	}, noon.Add(time.Minute))
	s.inbox.Pending = review.Unreachable

	later := noon.Add(time.Hour)
	notify.Accept(&s.inbox, nil, later.Add(-time.Second))
	if at, _ := defaults.ReleaseAt(&s.inbox, notify.Preferences{Zone: time.UTC}, later); at.After(later) {
		t.Errorf("with nothing new, the alert that has no channel waits until %s", at)
	}
	notify.Accept(&s.inbox, []*schemas.Alert{{Id: 2, WatchId: 2}}, later)
	if at, reason := defaults.ReleaseAt(&s.inbox, notify.Preferences{Zone: time.UTC}, later); len(s.inbox.GetPending()) != 2 || !at.Equal(later.Add(time.Minute)) {
		t.Errorf("%d alerts go at %s for %s, want two after the digest's minute", len(s.inbox.GetPending()), at, reason)
	}
}

func TestAClockThatStepsBackLengthensNoWait(t *testing.T) {
	aheadMs := noon.AddDate(1, 0, 0).UnixMilli()
	inbox := &state.Inbox{GatheringSinceMs: aheadMs, LastMessageAtMs: aheadMs, NotBeforeMs: aheadMs}
	notify.RefreshInbox(inbox, notify.Recipient{}, nil, noon)
	rules := notify.Rules{Notify: config.Notify{DigestWait: time.Minute, MinGap: time.Hour}}
	at, _ := rules.ReleaseAt(inbox, notify.Preferences{Zone: time.UTC}, noon)
	if wait := at.Sub(noon); wait != time.Hour {
		t.Errorf("the next message waits %s, want the gap of an hour", wait)
	}
}

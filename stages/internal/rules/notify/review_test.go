package notify_test

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/internal/rules/notify"
)

var defaults = notify.Rules{Notify: config.Notify{DigestWait: time.Minute, MinGap: 10 * time.Minute, DailyCap: 3}, FreshFor: 3 * time.Minute}

// shopper is an inbox with the items of its alerts, which all cost 100 and were last checked at noon.
type shopper struct {
	inbox state.Inbox
	items map[uint64]notify.Facts
}

var noon = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

func dollars(minor int64) *schemas.Offer {
	return &schemas.Offer{Price: &schemas.Money{Minor: minor, Currency: "USD"}}
}

func newShopper(ids ...uint64) *shopper {
	s := &shopper{items: map[uint64]notify.Facts{}}
	for _, id := range ids {
		s.items[id] = notify.Facts{Watch: &schemas.Watch{}, Price: &state.ItemPrice{}, LastCheck: &state.LastCheck{}}
		s.check(id, 100, noon)
		s.settle(id, 100)
		notify.Accept(&s.inbox, []*schemas.Alert{{Id: id, WatchId: id, Kind: schemas.AlertKind_ALERT_KIND_PRICE_DROP, Offer: dollars(100)}}, noon)
	}
	return s
}

func (s *shopper) check(id uint64, minor int64, at time.Time) {
	seen := s.items[id].LastCheck
	if seen.PricedAtMs = at.UnixMilli(); seen.GetHash() != dollars(minor).Hash() {
		seen.Hash, seen.ChangedAtMs = dollars(minor).Hash(), at.UnixMilli()
	}
}

func (s *shopper) settle(id uint64, minor int64) {
	s.items[id].Price.Current = &state.Quote{
		Offer: dollars(minor), Confirmed: true, Source: schemas.Source_SOURCE_PAGE, SinceMs: s.items[id].LastCheck.GetChangedAtMs(),
	}
}

func (s *shopper) expect(t *testing.T, at time.Time, want string) {
	t.Helper()
	review, got := defaults.Review(&s.inbox, func(alert *schemas.Alert) notify.Facts { return s.items[alert.GetId()] }, at), ""
	for _, alert := range review.Check {
		got += fmt.Sprint("check ", alert.GetId(), ";")
	}
	for _, alert := range review.Send {
		got += fmt.Sprint("send ", alert.GetId(), ";")
	}
	for _, withdrawal := range review.Withdrawn {
		got += fmt.Sprint(withdrawal.Reason, " ", withdrawal.Alert.GetId(), ";")
	}
	if waits := len(s.inbox.GetPending()) > 0; cmp.Or(got, "wait") != want || waits != review.AgainAt.After(at) {
		t.Fatalf("at %v: got %q and a next look at %v, want %q", at, got, review.AgainAt, want)
	}
}

func TestAFourthMessageComesNextMorningOnlyIfThePriceHolds(t *testing.T) {
	s := newShopper(1, 2)
	for range 3 {
		notify.CountMessage(&s.inbox, time.UTC, noon)
	}
	morning, _ := defaults.ReleaseAt(&s.inbox, notify.Preferences{Zone: time.UTC}, noon)
	if want := noon.Add(20 * time.Hour); !morning.Equal(want) {
		t.Fatalf("the message is due at %v, want %v", morning, want)
	}
	s.expect(t, morning, "check 1;check 2;")
	s.check(1, 100, morning)
	s.expect(t, morning.Add(time.Second), "wait")
	s.check(2, 120, morning)
	s.expect(t, morning.Add(2*time.Second), "wait")
	s.settle(2, 120)
	s.expect(t, morning.Add(3*time.Second), "send 1;price_gone 2;")
}

func TestAStoreThatDoesNotAnswerHoldsUpOnlyItsOwnItems(t *testing.T) {
	s, later := newShopper(1, 2), noon.Add(time.Hour)
	s.check(1, 100, later)
	s.expect(t, later, "check 2;")
	s.expect(t, later.Add(time.Minute), "send 1;")
	s.expect(t, later.Add(time.Hour), "wait")
	s.check(2, 100, later.Add(time.Hour))
	s.expect(t, later.Add(time.Hour+4*time.Minute), "send 2;")
}

func TestAPromptOrPushedNotificationNeedsNoCheck(t *testing.T) {
	newShopper(1).expect(t, noon.Add(3*time.Minute), "send 1;")
	pushed := newShopper(1)
	pushed.items[1].Price.Current.Source = schemas.Source_SOURCE_PUSH
	pushed.expect(t, noon.Add(time.Hour), "send 1;")
}

func TestAUsersOwnLimits(t *testing.T) {
	zone, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	night, siesta := &schemas.QuietHours{FromMinute: 22 * 60, ToMinute: 7*60 + 30}, &schemas.QuietHours{FromMinute: 13 * 60, ToMinute: 15 * 60}
	for _, test := range []struct {
		prefs         notify.Preferences
		arrives, want string
	}{
		{notify.Preferences{Quiet: night}, "03-02 21:58", "03-02 21:59 gathering_digest"},
		{notify.Preferences{Quiet: night}, "03-02 21:59", "03-03 07:30 quiet_hours"},
		{notify.Preferences{Quiet: night}, "03-03 03:00", "03-03 07:30 quiet_hours"},
		{notify.Preferences{Quiet: night}, "03-28 23:00", "03-29 07:30 quiet_hours"}, // The clocks go forward.
		{notify.Preferences{Quiet: siesta}, "03-02 14:00", "03-02 15:00 quiet_hours"},
		{notify.Preferences{Quiet: siesta}, "03-02 15:00", "03-02 15:01 gathering_digest"},
		{notify.Preferences{Hourly: true}, "03-02 13:20", "03-02 14:00 message_gap"},
	} {
		inbox := &state.Inbox{LastMessageAtMs: noon.UnixMilli()}
		now, _ := time.ParseInLocation("2006-01-02 15:04", "2026-"+test.arrives, zone)
		test.prefs.Zone = zone
		notify.Accept(inbox, []*schemas.Alert{{Id: 1}}, now)
		if at, reason := defaults.ReleaseAt(inbox, test.prefs, now); at.In(zone).Format("01-02 15:04 ")+reason != test.want {
			t.Errorf("%+v: got %v for %s", test, at.In(zone), reason)
		}
	}
}

package stores

import (
	"strings"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/shop/polite"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/schemas"
)

func TestHealth(t *testing.T) {
	checked := &state.StoreHealth{CheckedAtMs: 1}
	down, found := polite.RobotsState{Status: polite.RobotsUnreachable}, polite.RobotsState{Status: polite.RobotsFound}
	for _, test := range []struct {
		health   *state.StoreHealth
		requests polite.State
		want     Health
	}{
		{nil, polite.State{}, Unchecked},
		{checked, polite.State{}, Healthy},
		{checked, polite.State{Robots: []polite.RobotsState{found, down}}, Healthy},
		{checked, polite.State{Strikes: 1}, BackingOff},
		{checked, polite.State{PausedUntil: time.Now()}, BackingOff},
		{checked, polite.State{Strikes: 1, Robots: []polite.RobotsState{down}}, Unreachable},
		{&state.StoreHealth{Pause: &state.Pause{}}, polite.State{Robots: []polite.RobotsState{down}}, Paused},
	} {
		if got := newStore(schedule.Store{}, test.health, test.requests, 5).Health; got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestResolve(t *testing.T) {
	names := []string{"shop.example.com", "Corner Shop", "ACME", "Acme"}
	for given, want := range map[string]string{
		"Acme": "Acme", "corner shop": "Corner Shop", "WWW.Shop.example.com": "shop.example.com", "https://shop.example.com/tv?a=1": "shop.example.com",
		"acme": "", "shop.example.com:8080": "", "": "",
	} {
		if got, found := resolve(given, names); found != (want != "") || found && got != want {
			t.Errorf("%q gave %q, %t; want %q", given, got, found, want)
		}
	}
}

func TestPrintingShowsTheEvidenceAsPlainText(t *testing.T) {
	pause := &state.Pause{SinceMs: 1000, Reason: "prices_missing", Detail: "Many\x1b[2J items.", Suspects: []*schemas.Suspect{
		{Item: &schemas.Item{Sku: "K\x1b\t1"}, AcceptedPrice: &schemas.Money{Minor: 1999, Currency: "USD"}},
	}}
	requests := polite.State{
		Strikes: 2, PausedUntil: time.Unix(60, 0), CrawlDelay: 2 * time.Second, RequestsLastMinute: 15,
		Robots: []polite.RobotsState{{Origin: "https://shop.example.com", Status: polite.RobotsStale, Cause: "it answered 500"}},
	}
	store := newStore(schedule.Store{Name: "shop.example.com"}, &state.StoreHealth{Pause: pause}, requests, 5)
	for _, text := range []string{Table([]Store{store}), store.Details()} {
		for _, want := range []string{"50% of 0.5/s", "strike 2, until 1970-01-01T00:01:00Z", "stale", "(prices_missing)", "K  1  was 19.99 USD  reads no price"} {
			if !strings.Contains(text, want) {
				t.Errorf("%q is not in:\n%s", want, text)
			}
		}
		if strings.Contains(text, "\x1b") {
			t.Errorf("an escape reaches the terminal: %q", text)
		}
	}
}

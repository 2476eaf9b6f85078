package channel

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/schemas"
)

func TestFareIsDescribedWithItsTripAndAdvice(t *testing.T) {
	route := fare.NewRoute(fare.Legs("LIS", "FCO", true), schemas.Cabin_CABIN_PREMIUM_ECONOMY, 2)
	alert := &schemas.Alert{
		WatchId: 2, Kind: schemas.AlertKind_ALERT_KIND_PRICE_DROP, ObservedAtMs: 1_800_000_000_000,
		Item:          fare.Item(route, []fare.Day{20978, 20985}, "EUR"),
		Offer:         &schemas.Offer{Price: &schemas.Money{Minor: 19900, Currency: "EUR"}, Fare: &schemas.Fare{Carrier: "TP\r\nAir", FareClass: "Flex", SeatsLeft: 3}},
		PreviousPrice: &schemas.Money{Minor: 26000, Currency: "EUR"},
		Advice:        &schemas.Advice{Recommendation: schemas.Recommendation_RECOMMENDATION_BUY, Confidence: 0.83},
	}
	const text = `LIS to FCO on 9 Jun 2027 and back on 16 Jun 2027 dropped from €260.00 to €199.00.
That is €61.00 less (23%).
The price is for 2 passengers together, in premium economy (Flex), with TP Air.
Seats left: 3.
Advice: buy now (83% confident).
Seen on 15 January 2027 at 08:00 UTC.`
	if got := headline(alert) + ".\n" + strings.Join(facts(alert), "\n"); got != text {
		t.Errorf("got\n%s", got)
	}
	body, err := json.Marshal(notificationOf(alert))
	for _, want := range []string{
		`"alert_id":"2","origin":"LIS","destination":"FCO","departure_date":"2027-06-09","return_date":"2027-06-16"`,
		`"seats_left":3,"advice":{"recommendation":"buy","confidence":0.83}`,
	} {
		if !strings.Contains(string(body), want) {
			t.Errorf("%s lacks %s (%v)", body, want, err)
		}
	}

	alert.Kind = schemas.AlertKind_ALERT_KIND_BETTER_CLASS
	if got := headline(alert); !strings.HasSuffix(got, " now comes as Flex for €199.00") {
		t.Errorf("got %q", got)
	}
	notice := &schemas.Alert{Kind: schemas.AlertKind_ALERT_KIND_WATCH_FAILING, Item: fare.Subject(route)}
	if got := headline(notice); got != "LIS to FCO and back cannot be checked" || flightOf(notice).ReturnDate != nil {
		t.Errorf("got %q and %+v", got, flightOf(notice))
	}
}

package channel

import (
	"strings"
	"testing"

	"github.com/pricetide/pricetide/schemas"
)

func TestFactsMeasureADropAgainstItsPast(t *testing.T) {
	for _, test := range []struct {
		currency             string
		price, previous, low int64
		days                 int32
		want                 string
	}{
		{"EUR", 8001, 10000, 9000, 30, "That is €19.99 less (19%). It is the lowest price of the last 30 days, below €90.00. The average of the last 7 days was €100.00."},
		{"JPY", 9950, 10000, 9000, 4, "That is ¥50 less (under 1%). The lowest price of the last 4 days was ¥9,000. The average of the last 4 days was ¥10,000."},
		{"USD", 900, 800, 900, 1, "It equals the lowest price of the last day. The average of the last day was $8.00."},
	} {
		money := func(minor int64) *schemas.Money { return &schemas.Money{Minor: minor, Currency: test.currency} }
		got := strings.Join(facts(&schemas.Alert{
			Offer: &schemas.Offer{Price: money(test.price)}, PreviousPrice: money(test.previous),
			Comparison: &schemas.Comparison{Low: money(test.low), Mean: money(test.previous), Days: test.days},
		}), " ")
		if !strings.HasPrefix(got, test.want) {
			t.Errorf("got  %s\nwant %s", got, test.want)
		}
	}
}

func TestBriefLinksToTheMostUsefulPage(t *testing.T) {
	const site = "https://prices.example/"
	fare, digest := drop(), drop()
	fare.Alerts[0].Item.Flight = &schemas.Flight{}
	digest.Alerts = append(digest.Alerts, digest.GetAlerts()[0])
	for want, got := range map[string]brief{
		site + "#/items/3":         briefOf(drop(), site),
		site + "#/flights/2":       briefOf(fare, site),
		site + "#/notifications":   briefOf(digest, site),
		"https://shop.example/fan": briefOf(drop(), ""),
	} {
		if got.link != want {
			t.Errorf("got %+v, want the link %s", got, want)
		}
	}
}

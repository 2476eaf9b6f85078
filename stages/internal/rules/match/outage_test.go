package match

import (
	"testing"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

func TestNoDropIsMeasuredFromAProductThatWasReplaced(t *testing.T) {
	for title, want := range map[string]string{"Phone 14": ReasonBigDrop, "Phone 14 - Sale": ReasonBigDrop, "Phone 15": ""} {
		item := &state.ItemPrice{}
		accept := func(atMs, minor int64, title string) {
			defaults.Apply(item, &schemas.Price{
				Item: &schemas.Item{Title: title}, ObservedAtMs: atMs, Verdict: schemas.Verdict_VERDICT_ACCEPTED,
				Offer: &schemas.Offer{Price: &schemas.Money{Minor: minor, Currency: "USD"}},
			})
		}
		accept(1_000, 999_00, "Phone 14")
		ApplyOutage(item, &schemas.Outage{Status: schemas.Status_STATUS_GONE})
		accept(2_000, 699_00, title)
		if got := item.GetCurrent().GetDrop(); got != want {
			t.Errorf("back as %s: the drop is %q, want %q", title, got, want)
		}
	}
}

package e2e

import (
	"net/http"
	"testing"

	"github.com/pricetide/pricetide/internal/app/demo/fakeshop"
)

func TestASelectorAlertsItsOwnerAlone(t *testing.T) {
	t.Parallel()
	s := startStack(t, hasty)
	var store fakeshop.Shop
	url, picky, other := serve(t, &store)+"/fan", s.addUser("picky"), s.addUser("other")
	fan := fakeshop.Product{Title: "Fan, or a spare blade for $80", SKU: "1", Price: "900", Currency: "USD"}
	store.Put("/fan", fan)
	plain := other.watch(url, "100")
	selected, _ := picky.call(http.MethodPost, "/v1/watches", object{"url": url, "selector": "main > h1", "target_price": 70})["item_id"].(string)
	other.awaitConfirmed(plain, "900.00")
	picky.awaitConfirmed(selected, "80.00")

	fan.Title = "Fan, or a spare blade for $65"
	store.Put("/fan", fan)
	eventually(t, "prices told", []string{"65.00"}, picky.prices)
	s.awaitColumn("SELECT DISTINCT selector FROM verdicts WHERE price = 65", "main > h1")
	s.awaitColumn("SELECT toString(item_id) FROM price_changes", plain)
	if told := other.prices(); len(told) > 0 {
		t.Errorf("the other user was told of %v", told)
	}
}

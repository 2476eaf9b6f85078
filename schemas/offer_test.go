package schemas_test

import (
	"testing"

	"github.com/pricetide/pricetide/schemas"
)

// Hashes are stored: another formula would make every item's next check a change.
func TestHashesNeverChange(t *testing.T) {
	price := &schemas.Money{Minor: 18499, Currency: "USD"}
	for i, test := range []struct {
		offer *schemas.Offer
		want  uint64
	}{
		{&schemas.Offer{Price: price}, 0x3c8d3865f589ea10},
		{&schemas.Offer{Price: price, ListPrice: price, CouponPrice: price}, 0x3c8d3865f589ea10},
		{&schemas.Offer{Price: price, Stock: schemas.Stock_STOCK_OUT}, 0x98e0953a8ee463ea},
		{&schemas.Offer{Price: price, Seller: "Outlet"}, 0x848ffaae7df3ce67},
		{&schemas.Offer{Price: &schemas.Money{Minor: 18499, Currency: "EUR"}}, 0xf257635af9eea14b},
	} {
		if got := test.offer.Hash(); got != test.want {
			t.Errorf("offer %d: got %#x, want %#x", i, got, test.want)
		}
	}
}

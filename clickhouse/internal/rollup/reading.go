// Package rollup derives an item's changes and days from its readings.
//
// The result depends only on the set of readings, never on their order of
// arrival or on repeats, so a replay or a backfill gives the same history.
package rollup

import (
	"cmp"
	"slices"

	"github.com/pricetide/pricetide/schemas"
)

// Offer is a comparable offer. Amounts are ten-thousandths of Currency's major unit, and zero for none.
type Offer struct {
	Price, ListPrice, CouponPrice int64
	Currency, Seller              string
	Stock                         schemas.Stock
	Fare                          Fare
}

// OfferOf flattens an offer. A list or coupon price in another currency is left out.
func OfferOf(offer *schemas.Offer) Offer {
	price := offer.GetPrice()
	return Offer{
		Price:       price.TenThousandths(),
		ListPrice:   AmountBeside(price, offer.GetListPrice()),
		CouponPrice: AmountBeside(price, offer.GetCouponPrice()),
		Currency:    price.GetCurrency(),
		Seller:      offer.GetSeller(),
		Stock:       offer.GetStock(),
		Fare:        fareOf(price, offer.GetFare()),
	}
}

// AmountBeside gives other in ten-thousandths, or zero unless it is in the currency of price.
func AmountBeside(price, other *schemas.Money) int64 {
	if other.GetCurrency() != price.GetCurrency() {
		return 0
	}
	return other.TenThousandths()
}

// differsFrom compares what the price hash covers.
func (o Offer) differsFrom(other Offer) bool {
	return o.Price != other.Price ||
		o.Currency != other.Currency ||
		o.Stock != other.Stock ||
		o.Seller != other.Seller ||
		o.Fare.differsFrom(other.Fare)
}

func (o Offer) buyable() bool { return o.Price > 0 && o.Stock != schemas.Stock_STOCK_OUT }

// Reading is an offer at a time.
type Reading struct {
	AtMs int64
	Offer
	Source schemas.Source
	// Retracted cancels the reading with the same Key, whichever of the two comes first.
	Retracted bool
}

// Key is what tells an item's readings apart.
type Key struct {
	AtMs     int64
	Imported bool
	Price    int64
}

// Key gives the reading's identity.
func (r Reading) Key() Key {
	return Key{AtMs: r.AtMs, Imported: r.Source == schemas.Source_SOURCE_IMPORT, Price: r.Price}
}

// Compare orders keys by time. At one instant live comes before imported, then the lower price.
func (k Key) Compare(other Key) int {
	return cmp.Or(
		cmp.Compare(k.AtMs, other.AtMs),
		trueFirst(!k.Imported, !other.Imported),
		cmp.Compare(k.Price, other.Price),
	)
}

// Covers reports whether other adds nothing to a history that has r.
func (r Reading) Covers(other Reading) bool { return r.Key() == other.Key() && compare(r, other) <= 0 }

// Normalize sorts readings in place and keeps one for each key.
func Normalize(readings []Reading) []Reading {
	slices.SortFunc(readings, compare)
	return slices.CompactFunc(readings, func(a, b Reading) bool { return a.Key() == b.Key() })
}

// compare is a total order that puts first, among readings with one key, the one that holds.
func compare(a, b Reading) int {
	if order := a.Key().Compare(b.Key()); order != 0 {
		return order
	}
	return cmp.Or(
		trueFirst(a.Retracted, b.Retracted),
		cmp.Compare(a.Currency, b.Currency),
		cmp.Compare(a.Source, b.Source),
		// Descending, so that a reading that says more wins over one that is silent.
		cmp.Compare(b.Stock, a.Stock),
		cmp.Compare(b.Seller, a.Seller),
		cmp.Compare(b.ListPrice, a.ListPrice),
		cmp.Compare(b.CouponPrice, a.CouponPrice),
		compareFares(a.Fare, b.Fare),
	)
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}

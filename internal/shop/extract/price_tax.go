package extract

import "slices"

// taxRates is a set of rates by which a price with tax is matched to the same price without.
type taxRates struct {
	perMille []int64
	// tolerance allows for rounding. It is in thousandths of the currency's minor unit.
	tolerance int64
}

// explain reports whether gross is net plus tax at one of the rates.
func (t taxRates) explain(net, gross price) bool {
	return net.currency == gross.currency && slices.ContainsFunc(t.perMille, func(rate int64) bool {
		gap := net.minor*(1000+rate) - gross.minor*1000
		return -t.tolerance < gap && gap < t.tolerance
	})
}

// mayIncludeTaxOn reports whether p is low enough to be net plus tax at any rate.
func (p price) mayIncludeTaxOn(net price) bool { return p.minor*100 <= net.minor*maxGrossRate }

package guard

import (
	"math/bits"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// A sale seems to have begun when saleFalls of the last 16 polled readings fell by over saleFallPercent.
const (
	saleFalls       = 5
	saleFallPercent = 5
)

// trackSale records whether a reading fell. As a sale begins, it has all of the store's items checked, since the
// others have probably fallen too.
func (j *Judge) trackSale(source schemas.Source, fell bool) {
	if !isPolled(source) || j.isExcluded {
		return
	}
	e := j.Evidence
	if j.isPaused() {
		e.Falls = 0
		e.SaleAtMs = 0
		return
	}
	falls := uint16(e.GetFalls()) << 1
	if fell {
		falls |= 1
	}
	e.Falls = uint32(falls)
	if !fell || bits.OnesCount16(falls) < saleFalls {
		return
	}

	nowMs := j.Now.UnixMilli()
	if isNewSale := nowMs-e.GetSaleAtMs() > j.Rules.Window.Milliseconds(); isNewSale {
		j.Out.CheckAll = true
		e.SaleBeganMs = nowMs
	}
	e.SaleAtMs = nowMs
	// Other stages learn of the sale only once it has lasted longer than a broken parser goes unnoticed.
	if nowMs-e.GetSaleBeganMs() >= j.Rules.ConfirmAfter.Milliseconds() {
		j.Health.SaleAtMs = nowMs
	}
}

// isInSale reports whether many of the store's prices are falling just now.
func (j *Judge) isInSale() bool {
	saleAtMs := j.Evidence.GetSaleAtMs()
	return !j.isExcluded && saleAtMs != 0 && j.Now.UnixMilli()-saleAtMs <= j.Rules.ConfirmAfter.Milliseconds()
}

// isSaleFall reports whether a reading is far enough under the item's current price to count towards a sale.
func isSaleFall(item *state.GuardItem, reading *state.Reading) bool {
	current := item.GetAccepted()
	return isComparable(current, reading) && fellOver(minorOf(current), minorOf(reading), saleFallPercent)
}

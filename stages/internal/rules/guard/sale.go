package guard

import (
	"math/bits"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// A sale seems to have begun when saleFalls of the last 16 readings fell by over salePercent.
const (
	saleFalls   = 5
	salePercent = 5
)

// noteFall has the store swept as a sale begins, since its other items have probably fallen too.
func (s *Judge) noteFall(source schemas.Source, fell bool) {
	if !isPolled(source) || s.apart {
		return
	}
	e, nowMs := s.Evidence, s.Now.UnixMilli()
	if s.paused() {
		e.Falls, e.SaleAtMs = 0, 0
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
	if nowMs-e.GetSaleAtMs() > s.Rules.Window.Milliseconds() {
		s.Out.Sweep, e.SaleBeganMs = true, nowMs
	}
	e.SaleAtMs = nowMs
	if nowMs-e.GetSaleBeganMs() >= s.Rules.ConfirmAfter.Milliseconds() {
		s.Health.SaleAtMs = nowMs
	}
}

// isInSale reports whether many of the store's prices are falling just now.
func (s *Judge) isInSale() bool {
	saleAtMs := s.Evidence.GetSaleAtMs()
	return !s.apart && saleAtMs != 0 && s.Now.UnixMilli()-saleAtMs <= s.Rules.ConfirmAfter.Milliseconds()
}

func isFallOf(item *state.GuardItem, offer *schemas.Offer) bool {
	return isComparable(item.GetAccepted().GetOffer(), offer) && fellOver(minorOf(item.GetAccepted()), offer.GetPrice().GetMinor(), salePercent)
}

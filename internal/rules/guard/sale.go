package guard

import (
	"math/bits"

	"github.com/pricetide/pricetide/internal/state"
	"github.com/pricetide/pricetide/schemas"
)

// A sale seems to have begun when saleFalls of the last 16 readings fell by over salePercent.
const (
	saleFalls   = 5
	salePercent = 5
)

// noteFall has the store swept as a sale begins, since its other items have probably fallen too.
func (s *Store) noteFall(source schemas.Source, fell bool) {
	if !isPolled(source) || s.apart {
		return
	}
	falls := uint16(s.Evidence.GetFalls()) << 1
	if fell {
		falls |= 1
	}
	s.Evidence.Falls = uint32(falls)
	if fell && bits.OnesCount16(falls) >= saleFalls {
		isNew := s.Now.UnixMilli()-s.Evidence.GetSaleAtMs() > s.Rules.Window.Milliseconds()
		s.Out.Sweep, s.Evidence.SaleAtMs = s.Out.Sweep || (isNew && !s.paused()), s.Now.UnixMilli()
	}
}

// isInSale reports whether many of the store's prices are falling just now.
func (s *Store) isInSale() bool {
	saleAtMs := s.Evidence.GetSaleAtMs()
	return !s.apart && saleAtMs != 0 && s.Now.UnixMilli()-saleAtMs <= s.Rules.ConfirmAfter.Milliseconds()
}

func isFallOf(item *state.Guarded, offer *schemas.Offer) bool {
	return isComparable(item.GetAccepted().GetOffer(), offer) && fellOver(minorOf(item.GetAccepted()), offer.GetPrice().GetMinor(), salePercent)
}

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

// noteFall hurries the store's checks as a sale begins, since its other items have probably fallen too.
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
		s.Out.Hurry, s.Evidence.SaleAtMs = s.Out.Hurry || (isNew && !s.paused()), s.Now.UnixMilli()
	}
}

func isFallOf(item *state.Guarded, offer *schemas.Offer) bool {
	return isComparable(item.GetAccepted().GetOffer(), offer) && fellOver(minorOf(item.GetAccepted()), offer.GetPrice().GetMinor(), salePercent)
}

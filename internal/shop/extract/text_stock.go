package extract

import (
	"cmp"

	"golang.org/x/net/html/atom"

	"github.com/pricetide/pricetide/schemas"
)

// buyArea is what the text around the title and the price says of stock and seller.
type buyArea struct {
	canBuy, inStock, soldOut bool
	// confirmedSoldOut is set when a button or a stock line says "sold out", and not just any text.
	confirmedSoldOut bool
	// mayBeSoldOut is set when the title, a badge in it or an option says "sold out".
	mayBeSoldOut bool
	seller       string
}

// buyAreaBounds returns the runs from the title, or else from the price, to some way past the price.
func (v *view) buyAreaBounds(priceAt int) (start, end int) {
	start = v.title
	if start == nowhere {
		start = max(priceAt, 0)
	}
	end = min(max(start, priceAt)+buyAreaRuns, start+maxBuyAreaRuns)
	if priceAt == nowhere {
		end += unpricedReach
	}
	return max(start-bannerRuns, 0), min(end, len(v.runs))
}

// buyArea reads the text around the title and the price. PriceAt is the price's first run, or nowhere.
func (v *view) buyArea(priceAt int) (area buyArea) {
	start, end := v.buyAreaBounds(priceAt)
	area.canBuy = v.buy != nowhere && v.buy < end+buyButtonReach
	for i := start; i < end; i++ {
		r := v.runs[i]
		if len(r.text) > maxNoticeBytes {
			continue
		}
		said := stockCuesIn(r.text)
		if said == 0 || v.surroundings(r.box).has(cuesOffProduct) {
			continue
		}
		switch {
		case v.isInTitle(i), v.surroundings(r.box).has(cueChoice) && !v.isInBuyButton(r.box):
			area.mayBeSoldOut = area.mayBeSoldOut || said.has(cueSoldOut)
		case said.has(cueSeller):
			area.seller = cmp.Or(area.seller, v.sellerAt(i))
		case said.has(cueSoldOut):
			area.soldOut = true
			if v.statesStock(r.box) {
				area.confirmedSoldOut = true
				area.canBuy = area.canBuy && v.buy < i+buyAreaRuns // A button far below is for something else.
			}
		case said.has(cueNotify):
			area.soldOut = true // Themes keep such a form on every page, so it never overrules the markup.
		case len(r.text) <= maxBadgeBytes:
			area.inStock = true
		}
	}
	return area
}

// stockCuesIn returns what a text says of the product's stock or seller.
func stockCuesIn(text string) cue {
	prepared := words(text)
	said := textCues.in(prepared)
	// "Coming soon" and "Ended" are also said of reviews and of sales, so they must be all of the text.
	if textCues.whole(prepared).has(cueComingSoon) {
		said |= cueSoldOut
	}
	switch {
	case said.has(cueStillSold):
		said &^= cueSoldOut | cueInStock | cueNotify
	case said.has(cuePrice):
		said &^= cueNotify // The form offers an alert for a lower price, not for new stock.
	}
	return said & (cueSoldOut | cueNotify | cueInStock | cueSeller)
}

func (v *view) isInBuyButton(b *box) bool {
	for level := 0; b != nil && level < controlLevels; b, level = b.parent, level+1 {
		isSubmit := b.node.DataAtom == atom.Button && attribute(b.node, "type") == "submit"
		if isSubmit || v.cuesOf(b).has(cueBuy) && b.size() <= maxPhraseRuns {
			return true
		}
	}
	return false
}

// statesStock reports whether a box is in a button or a stock line.
func (v *view) statesStock(b *box) bool {
	for level := 0; b != nil && level < controlLevels; b, level = b.parent, level+1 {
		if b.node.DataAtom == atom.Button || v.cuesOf(b).has(cueInStock|cueBuy) {
			return true
		}
	}
	return false
}

// sellerAt returns the name after "Sold by", if the name has an element of its own.
func (v *view) sellerAt(position int) string {
	if textCues.whole(words(v.runs[position].text)).has(cueSeller) && v.adjoins(position) {
		return tidy(v.runs[position+1].text)
	}
	return ""
}

// unpricedStock returns the stock of a page that gives no price. On such a page, a buy button or "in stock" may be
// for something else.
func (a buyArea) unpricedStock(all []sourceEvidence) schemas.Stock {
	if !hasMarkedPrice(all) {
		// With nothing to buy and no price in the markup either, any mention of "sold out" is believed.
		a.soldOut = a.soldOut || a.mayBeSoldOut && !a.canBuy
		a.confirmedSoldOut = a.confirmedSoldOut || a.soldOut && !a.canBuy && !a.inStock
	}
	a.canBuy = false
	a.inStock = a.inStock && !a.confirmedSoldOut
	return a.stock(stockIn(all))
}

// stock combines the text with the stock that the markup gives. The text overrules "in stock" in markup only if
// nothing in the text agrees with the markup.
func (a buyArea) stock(marked schemas.Stock) schemas.Stock {
	onSale := a.canBuy || a.inStock
	switch {
	case a.soldOut && !onSale && (a.confirmedSoldOut || marked == schemas.Stock_STOCK_UNSPECIFIED):
		return schemas.Stock_STOCK_OUT
	case marked != schemas.Stock_STOCK_UNSPECIFIED:
		return marked
	case onSale && (!a.confirmedSoldOut || a.canBuy && a.inStock):
		return schemas.Stock_STOCK_IN
	}
	return schemas.Stock_STOCK_UNSPECIFIED
}

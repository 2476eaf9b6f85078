package extract

import (
	"cmp"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/pricetide/pricetide/schemas"
)

// buyAreaRuns is how far the buy area reaches past the title or the price.
const buyAreaRuns = 50

// buyArea is what the text around the title and the price says, apart from amounts.
type buyArea struct {
	canBuy, inStock, soldOut bool
	// firmlySoldOut is set when a button or a stock line says so, and not just any text.
	firmlySoldOut bool
	// mayBeSoldOut is set when the title, a badge or an option says so.
	mayBeSoldOut bool
	seller       string
}

const (
	// bannerRuns is how far above the title a notice about the product may stand.
	bannerRuns = 6
	// maxNoticeBytes is the length of the longest such notice. Some scripts take three bytes to a letter.
	maxNoticeBytes = 160
)

func (v *view) buyArea(priceAt int) (area buyArea) {
	start := max(cmp.Or(v.title+1, priceAt+1)-1, 0)
	end := min(max(start, priceAt)+buyAreaRuns, start+10*buyAreaRuns, len(v.runs))
	if priceAt == nowhere {
		end = min(end+2*buyAreaRuns, len(v.runs))
	}
	area.canBuy = v.buy != nowhere && v.buy < end+2*buyAreaRuns
	for i := max(start-bannerRuns, 0); i < end; i++ {
		r := v.runs[i]
		if len(r.text) > maxNoticeBytes {
			continue
		}
		said := stockCuesIn(r.text)
		if said == 0 || v.surroundings(r.box).has(cueOthers|cueChrome|cueHidden) {
			continue
		}
		switch {
		case v.title <= i && i < v.titleEnd, v.surroundings(r.box).has(cueChoice) && !v.isInBuyButton(r.box):
			area.mayBeSoldOut = area.mayBeSoldOut || said.has(cueSoldOut)
		case said.has(cueSeller):
			area.seller = cmp.Or(area.seller, v.sellerAt(i))
		case said.has(cueSoldOut):
			area.soldOut = true
			if v.statesStock(r.box) {
				area.firmlySoldOut = true
				area.canBuy = area.canBuy && v.buy < i+buyAreaRuns // A button far below is for something else.
			}
		case said.has(cueNotify):
			area.soldOut = true // Themes keep such a form on every page, so it never overrules the markup.
		case len(r.text) <= maxLabelBytes/2:
			area.inStock = true
		}
	}
	return area
}

// stockCuesIn gives what a text says of the product's stock or seller.
func stockCuesIn(text string) cue {
	prepared := words(text)
	said := textCues.in(prepared)
	// "Coming soon" and "Ended" are also said of reviews and of sales, so they must be all of the text.
	if opening, rest := textCues.opening(prepared); opening.has(cueAwaited) && strings.TrimSpace(rest) == "" {
		said |= cueSoldOut
	}
	switch {
	case said.has(cueStillSold):
		said &^= cueSoldOut | cueInStock | cueNotify
	case said.has(cuePrice):
		said &^= cueNotify // It offers news of a lower price.
	}
	return said & (cueSoldOut | cueNotify | cueInStock | cueSeller)
}

func (v *view) isInBuyButton(b *box) bool {
	for level := 0; b != nil && level < 3; b, level = b.parent, level+1 {
		isSubmit := b.node.DataAtom == atom.Button && attribute(b.node, "type") == "submit"
		if isSubmit || v.cuesOf(b).has(cueBuy) && b.size() <= 3 {
			return true
		}
	}
	return false
}

func (v *view) statesStock(b *box) bool {
	for level := 0; b != nil && level < 3; b, level = b.parent, level+1 {
		if b.node.DataAtom == atom.Button || v.cuesOf(b).has(cueInStock|cueBuy) {
			return true
		}
	}
	return false
}

// sellerAt reads the name after "Sold by", where that has an element of its own.
func (v *view) sellerAt(position int) string {
	if meaning, rest := textCues.opening(words(v.runs[position].text)); meaning.has(cueSeller) && strings.TrimSpace(rest) == "" && v.adjoins(position) {
		return tidy(v.runs[position+1].text)
	}
	return ""
}

// unpricedStock is the stock of a page that gives no price, where a buy button or "in stock" may be for something else.
func (a buyArea) unpricedStock(all []testimony) schemas.Stock {
	if !hasMarkedPrice(all) {
		// With nothing to buy and no price in the markup either, any word of it is believed.
		a.soldOut = a.soldOut || a.mayBeSoldOut && !a.canBuy
		a.firmlySoldOut = a.firmlySoldOut || a.soldOut && !a.canBuy && !a.inStock
	}
	a.canBuy, a.inStock = false, a.inStock && !a.firmlySoldOut
	return a.stock(stockIn(all))
}

// stock lets the page overrule markup that says "in stock" only when nothing on it agrees with the markup.
func (a buyArea) stock(marked schemas.Stock) schemas.Stock {
	onSale := a.canBuy || a.inStock
	switch {
	case a.soldOut && !onSale && (a.firmlySoldOut || marked == schemas.Stock_STOCK_UNSPECIFIED):
		return schemas.Stock_STOCK_OUT
	case marked != schemas.Stock_STOCK_UNSPECIFIED:
		return marked
	case onSale && (!a.firmlySoldOut || a.canBuy && a.inStock):
		return schemas.Stock_STOCK_IN
	}
	return schemas.Stock_STOCK_UNSPECIFIED
}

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
	seller        string
}

func (v *view) buyArea(priceAt int) (area buyArea) {
	start := cmp.Or(v.title+1, priceAt+1) - 1
	if start == nowhere {
		return area
	}
	end := min(max(start, priceAt)+buyAreaRuns, start+10*buyAreaRuns, len(v.runs))
	if priceAt == nowhere {
		end = min(end+2*buyAreaRuns, len(v.runs))
	}
	area.canBuy = v.buy != nowhere && v.buy < end+2*buyAreaRuns
	for i := max(start-3, 0); i < end; i++ {
		r := v.runs[i]
		if len(r.text) > maxLabelBytes || v.title <= i && i < v.titleEnd {
			continue
		}
		said := textCues.in(words(r.text))
		if !said.has(cueSoldOut|cueInStock|cueSeller) || v.surroundings(r.box).has(cueOthers|cueChrome|cueHidden|cueChoice) {
			continue
		}
		switch {
		case said.has(cueSeller):
			area.seller = cmp.Or(area.seller, v.sellerAt(i))
		case said.has(cueSoldOut):
			area.soldOut = true
			area.firmlySoldOut = area.firmlySoldOut || v.statesStock(r.box)
		case len(r.text) <= maxLabelBytes/2:
			area.inStock = true
		}
	}
	return area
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

// withoutPrice is the area of a page that has no price, where a buy button or "in stock" must be for something else.
func (a buyArea) withoutPrice() buyArea {
	a.canBuy, a.inStock = false, a.inStock && !a.firmlySoldOut
	return a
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

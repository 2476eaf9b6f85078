package extract

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/pricetide/pricetide/schemas"
)

// choose weighs what the markup says of the page's product against what the page shows.
func choose(doc *document, found [][]*product, explain bool) Result {
	subject := subjectOf(doc)
	own := subject.ownProducts(found)
	appraiser := appraiserOf(doc)
	appraiser.declare(doc, own)
	page := viewOf(layOut(doc.root), namesOf(doc, own), appraiser.place.Resolve(""))
	appraiser.witness(page.figures)

	all := make([]testimony, len(own))
	for i, products := range own {
		all[i] = testify(products, subject, appraiser)
	}
	text := page.judge(appraiser, foreignPrices(found, all, subject, appraiser))
	heard, ranked, doubt := rank(all, text, subject.namesVariant())

	doubt = cmp.Or(doubt, appraiser.doubt)
	least, unpriced := enough, page.buyArea(nowhere).unpricedStock(all)
	if unpriced == schemas.Stock_STOCK_OUT || isMarkedZero(all) {
		least = enoughWhenSoldOut
	}
	winner, err := decide(ranked, least)
	if winner != nil && winner.isLowestOfRange() && subject.namesVariant() {
		winner, err = nil, fmt.Errorf("the page gives only a range of prices, from %s, and not that of the variant", winner.price)
	}
	if page.isFree(all, winner) {
		winner, err = nil, errFree
	}
	var (
		result Result
		named  labels
	)
	switch {
	case winner != nil:
		result = priced(winner, heard, text, page)
		if winner.quote != nil {
			named = winner.quote.offer.labels
		}
	case errors.Is(err, errFree):
		result = Result{Status: schemas.Status_STATUS_NO_PRICE, Cause: err.Error(), Stock: stockIn(all)}
	case !errors.Is(err, errNoPrice):
		result = Result{Status: schemas.Status_STATUS_AMBIGUOUS, Cause: err.Error(), Stock: unpriced}
	case doubt != nil:
		result = Result{Status: schemas.Status_STATUS_AMBIGUOUS, Cause: doubt.Error(), Stock: unpriced}
	default:
		result = Result{Status: schemas.Status_STATUS_NO_PRICE, Cause: err.Error(), Stock: unpriced}
	}
	for _, t := range all {
		named = named.or(t.labels)
	}
	result.Title, result.SKU, result.GTIN, result.ImageURL = cmp.Or(named.title, page.name), named.sku, named.gtin, named.image
	result.About = subject.about(own)
	if winner != nil && winner.quote != nil {
		result.About.Variants = subject.variantsBeside(winner.quote.offer, own, appraiser)
	}
	if explain {
		result.Candidates = candidatesOf(ranked, winner, heard, text)
	}
	return result
}

// namesOf gives what the page calls its product outside its text.
func namesOf(doc *document, own [][]*product) (names []string) {
	given := []string{doc.title, doc.metaValue("og:title")}
	for _, products := range own {
		if len(products) > 0 {
			given = append(given, products[0].title)
		}
	}
	for _, name := range given {
		if name = words(name); name != " " && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// foreignPrices are those that the markup gives only to other products than the page's.
func foreignPrices(found [][]*product, own []testimony, subject subject, appraiser *appraiser) map[price]bool {
	foreign := map[price]bool{}
	for _, p := range slices.Concat(found...) {
		if !p.isPage && p.title != "" && subject.fit(p) < 0 {
			for _, q := range testify([]*product{p}, subject, appraiser).prices {
				foreign[q.price] = true
			}
		}
	}
	for _, t := range own {
		for _, q := range t.prices {
			delete(foreign, q.price)
		}
	}
	return foreign
}

// rank weighs the witnesses that know the variant that the link names or, if none does, all.
// The others describe the default variant, as the text often does until a script changes it.
func rank(all []testimony, text []*shown, variantNamed bool) (heard []testimony, ranked []*contender, doubt error) {
	heard = slices.DeleteFunc(slices.Clone(all), func(t testimony) bool { return !t.picked })
	if slices.ContainsFunc(heard, func(t testimony) bool { return len(t.prices) > 0 }) {
		text = slices.DeleteFunc(slices.Clone(text), func(s *shown) bool { return !concerns(s, heard, text) })
	} else if len(heard) == 0 {
		heard = all
	}
	for _, t := range heard {
		doubt = cmp.Or(doubt, t.doubt)
	}
	if slices.ContainsFunc(heard, func(t testimony) bool { return t.picked && len(t.prices) > 0 }) {
		return heard, weigh(heard, text), doubt
	}
	for _, t := range heard {
		if err := several(t.prices); variantNamed && err != nil && !t.prices[0].origin.isWeak() || t.picked && t.doubt != nil {
			return heard, nil, cmp.Or(err, t.doubt)
		}
	}
	return heard, weigh(all, text), doubt
}

// concerns reports whether a shown amount is about the picked variant: its price, or a reduction of that.
func concerns(s *shown, picked []testimony, text []*shown) bool {
	isPicked := func(p price) bool {
		return slices.ContainsFunc(picked, func(t testimony) bool { return len(t.prices) > 0 && t.prices[0].price == p })
	}
	return isPicked(s.price) || slices.Contains(s.reasons, reasonReduced) &&
		slices.ContainsFunc(beside(s, text), func(old *shown) bool { return old.role == roleList && isPicked(old.price) })
}

// beside gives the amounts that are read together with one.
func beside(s *shown, text []*shown) []*shown {
	from := func(position int) int {
		i, _ := slices.BinarySearchFunc(text, position, func(s *shown, position int) int { return cmp.Compare(s.first, position) })
		return i
	}
	return text[from(s.first-2*besideRuns):from(s.last+2*besideRuns)]
}

// priced completes the winner with what its offers and its neighbours in the text say.
func priced(winner *contender, heard []testimony, text []*shown, page *view) Result {
	chosen := &schemas.Offer{Price: winner.price.money()}
	note := func(role role, other price) {
		switch {
		case other.currency != winner.price.currency:
		case role == roleList && other.minor > winner.price.minor:
			chosen.ListPrice = cmp.Or(chosen.GetListPrice(), other.money())
		case role == roleMember && other.minor < winner.price.minor:
			chosen.CouponPrice = cmp.Or(chosen.GetCouponPrice(), other.money())
		}
	}
	for _, t := range heard {
		offers := t.offersAt(winner.price)
		chosen.Stock = cmp.Or(chosen.GetStock(), stockAmong(offers))
		for _, q := range t.others {
			if len(offers) > 0 && q.offer == offers[0] {
				note(q.role, q.price)
			}
		}
	}
	priceAt := nowhere
	if winner.shown != nil && winner.shown.score > 0 {
		priceAt = winner.shown.first
		for _, s := range beside(winner.shown, text) {
			if !s.region.has(cueOthers | cueHidden) {
				note(s.role, s.price)
			}
		}
	}
	area := page.buyArea(priceAt)
	chosen.Stock, chosen.Seller = area.stock(cmp.Or(chosen.GetStock(), stockIn(heard))), area.seller
	if winner.quote != nil {
		chosen.Seller = cmp.Or(winner.quote.offer.seller, area.seller)
	}
	origin, evidence := winner.source()
	return Result{Status: schemas.Status_STATUS_PRICED, Offer: chosen, Stock: chosen.GetStock(), Origin: origin, Evidence: evidence}
}

func (e *contender) source() (origin Origin, evidence string) {
	if e.quote != nil {
		return e.quote.origin, e.quote.cite()
	}
	return Visible, e.shown.cite()
}

func (q *quote) cite() string { return fmt.Sprintf("%s = %.60q", q.evidence, q.amount) }

func (f *figure) cite() string {
	return fmt.Sprintf("%.80q", tidy(lastBytes(f.before, 40)+f.text+f.after))
}

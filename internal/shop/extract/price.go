package extract

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pricetide/pricetide/internal/shop/amount"
	"github.com/pricetide/pricetide/schemas"
)

var (
	errNoAmount   = errors.New("no amount")
	errNoCurrency = errors.New("the page gives a price but does not say in which currency")
)

// price is Money that can be compared and used as a key.
type price struct {
	minor    int64
	currency string
}

func (p price) money() *schemas.Money { return &schemas.Money{Minor: p.minor, Currency: p.currency} }

func (p price) String() string { return p.money().Decimal() + " " + p.currency }

// appraiser turns candidates into prices, with the page's text as a witness where the markup is unclear.
type appraiser struct {
	place amount.Place
	// shown has the amounts in the text, each with a mark that it was shown with.
	shown map[string]string
	// usual is the currency that the text uses most.
	usual string
	// doubt is set once the text has shown a price whose mark names no one currency.
	doubt error
}

func appraiserOf(doc *document) *appraiser {
	place := amount.Place{Host: doc.link.Hostname(), Language: cmp.Or(doc.language, doc.metaValue("og:locale"))}
	if declared := doc.metaValue("product:price:currency", "og:price:currency"); declared != "" {
		place.Currency = place.Resolve(declared)
	}
	return &appraiser{place: place}
}

// declare takes the currency from the product's markup, if the meta tags give none.
func (a *appraiser) declare(doc *document, own [][]*product) {
	for _, p := range slices.Concat(own...) {
		for _, o := range p.offers {
			for _, c := range o.candidates {
				if a.place.Currency == "" && c.currency != "" && c.origin != Analytics {
					a.place.Currency = a.place.Resolve(c.currency)
				}
			}
		}
	}
	if a.place.Resolve("") == "" {
		a.place.Mentioned = doc.mentionedCurrency()
	}
}

func (a *appraiser) witness(figures []figure) {
	a.shown = make(map[string]string, len(figures))
	uses, usual := map[string]int{}, ""
	for _, f := range figures {
		key := shortest(f.Decimal)
		a.shown[key] = cmp.Or(a.shown[key], f.Mark)
		if f.Mark != "" && !a.place.IsStranger(f.Mark) {
			if uses[f.Mark]++; uses[f.Mark] > uses[usual] {
				usual = f.Mark
			}
		}
	}
	if a.usual = a.place.Resolve(usual); usual == "" {
		a.usual = a.place.Likely()
	}
}

func (a *appraiser) appraiseFigure(f *figure) (price, bool) {
	code := cmp.Or(a.place.Currency, a.usual)
	if f.Mark != "" {
		if code = a.place.Resolve(f.Mark); code == "" && !a.place.IsStranger(f.Mark) {
			a.doubt = errNoCurrency
		}
	}
	money, err := schemas.ParseMoney(f.Decimal, code)
	return price{money.GetMinor(), money.GetCurrency()}, err == nil
}

func (a *appraiser) appraise(c candidate) (price, error) {
	place := a.place
	if c.currency != "" {
		place.Currency = place.Resolve(c.currency)
	}
	written, found := amount.Parse(c.amount, place.Resolve(""))
	if !found || strings.HasPrefix(c.amount, "-") || strings.Contains(c.amount, "{") || isZero(written.Decimal) {
		return price{}, errNoAmount
	}
	if c.notation == unscaled {
		var err error
		if written.Decimal, err = a.settleScale(c, cmp.Or(place.Resolve(""), a.usual)); err != nil {
			return price{}, err
		}
	} else if c.notation != forPeople && amount.IsPlain(c.amount) {
		var err error
		if written.Decimal, err = a.settlePoint(c, written.Decimal); err != nil {
			return price{}, err
		}
	}
	if written.Mark == "" && place.Currency == "" {
		written.Mark = a.shown[shortest(written.Decimal)]
		place.Currency = a.usual
	}
	code := place.Resolve(written.Mark)
	if c.currency != "" {
		code = place.Currency
	}
	if code == "" {
		return price{}, errNoCurrency
	}
	money, err := schemas.ParseMoney(written.Decimal, code)
	if err != nil {
		return price{}, errNoAmount
	}
	return price{money.GetMinor(), money.GetCurrency()}, nil
}

// settlePoint decides whether "1.299" in a field for machines has decimals, as it should, or is grouped.
func (a *appraiser) settlePoint(c candidate, grouped string) (string, error) {
	if !amount.MayBeGrouped(c.amount) || grouped == c.amount {
		return c.amount, nil
	}
	_, asDecimal := a.shown[shortest(c.amount)]
	_, asGrouped := a.shown[grouped]
	switch {
	case asGrouped && !asDecimal:
		return grouped, nil
	case asDecimal && !asGrouped, c.notation == exact:
		return c.amount, nil
	}
	return "", fmt.Errorf("the price %s in %s may mean %s", c.amount, c.origin, grouped)
}

// settleScale decides whether a whole number in a script counts units or cents.
func (a *appraiser) settleScale(c candidate, currency string) (string, error) {
	cents := fromHundredths(c.amount)
	_, asUnits := a.shown[c.amount]
	_, asCents := a.shown[shortest(cents)]
	one, err := schemas.ParseMoney("1", currency)
	switch {
	case asCents && !asUnits:
		return cents, nil
	case asUnits, len(c.amount) <= 2, err == nil && one.GetMinor() == 1:
		return c.amount, nil
	}
	return "", fmt.Errorf("the price %s in %s may mean %s", c.amount, c.origin, cents)
}

// shortest drops a decimal's trailing zeros.
func shortest(decimal string) string {
	if !strings.Contains(decimal, ".") {
		return decimal
	}
	return strings.TrimSuffix(strings.TrimRight(decimal, "0"), ".")
}

func isZero(text string) bool { return !strings.ContainsAny(text, "123456789") }

// isNothing reports whether a text gives an amount, and that is zero or "free".
func isNothing(text string) bool {
	if !isZero(text) {
		return false
	}
	_, found := amount.Parse(text, "")
	return found
}

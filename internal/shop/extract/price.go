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

// priceParser turns raw prices and figures into prices. Package amount reads the number; the parser settles its
// currency and scale, from the page's text where the markup is unclear.
type priceParser struct {
	place amount.Place
	// textMarks has each amount in the text, without trailing zeros, and a currency mark that it was shown with.
	textMarks map[string]string
	// usualCurrency is the currency that the text uses most.
	usualCurrency string
	// ambiguity is set once the text has shown a price whose mark could mean several currencies.
	ambiguity error
}

func newPriceParser(doc *document) *priceParser {
	place := amount.Place{Host: doc.link.Hostname(), Language: cmp.Or(doc.language, doc.metaValue("og:locale"))}
	if declared := doc.metaValue("product:price:currency", "og:price:currency"); declared != "" {
		place.Currency = place.Resolve(declared)
	}
	return &priceParser{place: place}
}

// learnFromMarkup takes the page's currency from its products, if the meta tags give none, or else from its scripts.
func (p *priceParser) learnFromMarkup(doc *document, own [][]*product) {
	for _, product := range slices.Concat(own...) {
		for _, o := range product.offers {
			for _, raw := range o.prices {
				if p.place.Currency == "" && raw.currency != "" && raw.origin != Analytics {
					p.place.Currency = p.place.Resolve(raw.currency)
				}
			}
		}
	}
	if p.place.Resolve("") == "" {
		p.place.Mentioned = doc.mentionedCurrency()
	}
}

// learnFromText records the amounts that the page shows, and the currency that it uses most.
func (p *priceParser) learnFromText(figures []figure) {
	p.textMarks = make(map[string]string, len(figures))
	uses := map[string]int{}
	usualMark := ""
	for _, f := range figures {
		key := trimZeros(f.Decimal)
		p.textMarks[key] = cmp.Or(p.textMarks[key], f.Symbol)
		if f.Symbol == "" || p.place.IsNotMoney(f.Symbol) {
			continue
		}
		uses[f.Symbol]++
		if uses[f.Symbol] > uses[usualMark] {
			usualMark = f.Symbol
		}
	}
	p.usualCurrency = p.place.Resolve(usualMark)
	if usualMark == "" {
		p.usualCurrency = p.place.LikelyCurrency()
	}
}

// isShown reports whether the page's text has an amount, given without trailing zeros.
func (p *priceParser) isShown(decimal string) bool {
	_, shown := p.textMarks[decimal]
	return shown
}

// parseFigure returns the price that a figure in the text stands for, if its currency can be known.
func (p *priceParser) parseFigure(f *figure) (price, bool) {
	code := cmp.Or(p.place.Currency, p.usualCurrency)
	if f.Symbol != "" {
		code = p.place.Resolve(f.Symbol)
		if code == "" && !p.place.IsNotMoney(f.Symbol) {
			p.ambiguity = errNoCurrency
		}
	}
	money, err := schemas.ParseMoney(f.Decimal, code)
	return price{money.GetMinor(), money.GetCurrency()}, err == nil
}

// parse returns the price that markup gives. The error is errNoAmount if there is none, and otherwise says what is
// ambiguous.
func (p *priceParser) parse(raw rawPrice) (price, error) {
	place := p.place
	if raw.currency != "" {
		place.Currency = place.Resolve(raw.currency)
	}
	written, found := amount.Parse(raw.amount, place.Resolve(""))
	isTemplate := strings.Contains(raw.amount, "{")
	if !found || isTemplate || strings.HasPrefix(raw.amount, "-") || isZero(written.Decimal) {
		return price{}, errNoAmount
	}

	var err error
	switch {
	case raw.notation == unscaled:
		written.Decimal, err = p.resolveScale(raw, cmp.Or(place.Resolve(""), p.usualCurrency))
	case raw.notation != forPeople && amount.IsPlain(raw.amount):
		written.Decimal, err = p.resolvePoint(raw, written.Decimal)
	}
	if err != nil {
		return price{}, err
	}

	if written.Symbol == "" && place.Currency == "" {
		written.Symbol = p.textMarks[trimZeros(written.Decimal)]
		place.Currency = p.usualCurrency
	}
	code := place.Resolve(written.Symbol)
	if raw.currency != "" {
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

// resolvePoint decides whether "1.299" in a field for machines has decimals, as it should, or is grouped.
func (p *priceParser) resolvePoint(raw rawPrice, grouped string) (string, error) {
	if !amount.MayBeGrouped(raw.amount) || grouped == raw.amount {
		return raw.amount, nil
	}
	asDecimal, asGrouped := p.isShown(trimZeros(raw.amount)), p.isShown(grouped)
	switch {
	case asGrouped && !asDecimal:
		return grouped, nil
	case asDecimal && !asGrouped, raw.notation == exact:
		return raw.amount, nil
	}
	return "", fmt.Errorf("the price %s in %s may mean %s", raw.amount, raw.origin, grouped)
}

// resolveScale decides whether a whole number in a script counts units or cents.
func (p *priceParser) resolveScale(raw rawPrice, currency string) (string, error) {
	cents := shiftPoint(raw.amount, centsDigits)
	asUnits, asCents := p.isShown(raw.amount), p.isShown(trimZeros(cents))
	one, err := schemas.ParseMoney("1", currency)
	hasNoCents := err == nil && one.GetMinor() == 1
	switch {
	case asCents && !asUnits:
		return cents, nil
	case asUnits, len(raw.amount) <= centsDigits, hasNoCents:
		return raw.amount, nil
	}
	return "", fmt.Errorf("the price %s in %s may mean %s", raw.amount, raw.origin, cents)
}

// isAbove reports whether both amounts exist, are in one currency, and a is the higher.
func isAbove(a, b *schemas.Money) bool {
	return a != nil && b != nil && a.GetCurrency() == b.GetCurrency() && a.GetMinor() > b.GetMinor()
}

package extract

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/pricetide/pricetide/internal/amount"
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
	place   amount.Place
	figures []figure
	// shown indexes the figures by amount, once it is needed.
	shown map[string]sighting
}

// sighting is how the page's text shows an amount.
type sighting struct {
	standing bool
	mark     string
}

func appraiserOf(doc *document) *appraiser {
	place := amount.Place{Host: doc.link.Hostname(), Language: cmp.Or(doc.language, doc.metaValue("og:locale"))}
	if declared := doc.metaValue("product:price:currency", "og:price:currency"); declared != "" {
		place.Currency = place.Resolve(declared)
	}
	return &appraiser{place: place, figures: doc.figures}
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
	if c.notation != forPeople && amount.IsPlain(c.amount) {
		var err error
		if written.Decimal, err = a.settlePoint(c, written.Decimal); err != nil {
			return price{}, err
		}
	}
	if written.Mark == "" && place.Currency == "" {
		written.Mark = a.sighting(written.Decimal).mark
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
	asDecimal, asGrouped := a.sighting(c.amount).standing, a.sighting(grouped).standing
	switch {
	case asGrouped && !asDecimal:
		return grouped, nil
	case asDecimal && !asGrouped, c.notation == exact:
		return c.amount, nil
	}
	return "", fmt.Errorf("the price %s in %s may mean %s", c.amount, c.origin, grouped)
}

func (a *appraiser) sighting(decimal string) sighting {
	if a.shown == nil {
		a.shown = map[string]sighting{}
		for _, figure := range a.figures {
			if written, found := amount.Parse(figure.text, a.place.Resolve("")); found {
				key := shortest(written.Decimal)
				seen := a.shown[key]
				a.shown[key] = sighting{standing: seen.standing || !figure.struck, mark: cmp.Or(seen.mark, written.Mark)}
			}
		}
	}
	return a.shown[shortest(decimal)]
}

// isStruckOut reports whether the page shows a price only struck through, as when the markup missed a sale.
func (a *appraiser) isStruckOut(p price) bool {
	decimal := shortest(p.money().Decimal())
	for _, figure := range a.figures {
		if !figure.struck {
			continue
		}
		if written, found := amount.Parse(figure.text, p.currency); found && shortest(written.Decimal) == decimal {
			return !a.sighting(decimal).standing
		}
	}
	return false
}

// shortest drops a decimal's trailing zeros.
func shortest(decimal string) string {
	if !strings.Contains(decimal, ".") {
		return decimal
	}
	return strings.TrimSuffix(strings.TrimRight(decimal, "0"), ".")
}

func isZero(text string) bool { return !strings.ContainsAny(text, "123456789") }

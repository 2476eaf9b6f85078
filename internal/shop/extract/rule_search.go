package extract

import (
	"context"
	"errors"
	"iter"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/pricetide/pricetide/internal/shop/amount"
	"github.com/pricetide/pricetide/internal/shop/storerule"
	"github.com/pricetide/pricetide/schemas"
)

var errCurrencyUnnamed = errors.New("the price is there, but nothing says in which currency")

// ruleSearch looks up the fields of a rule in one response.
type ruleSearch struct {
	doc   *document
	body  []byte
	place amount.Place
}

// locatedValue is the text that a locator found.
type locatedValue struct {
	text string
	// forMachines is set where a point is a decimal point.
	forMachines bool
	locator     storerule.Locator
}

// values yields what each of a field's locators finds, in order. An element without text yields an empty value.
func (s ruleSearch) values(ctx context.Context, field storerule.Field) iter.Seq[locatedValue] {
	return func(yield func(locatedValue) bool) {
		for _, locator := range field {
			for raw := range s.rawValues(ctx, locator) {
				if found, ok := refine(raw, locator); ok && !yield(found) {
					return
				}
			}
		}
	}
}

func (s ruleSearch) rawValues(ctx context.Context, locator storerule.Locator) iter.Seq[string] {
	return func(yield func(string) bool) {
		if locator.CSS == nil {
			yield(string(s.body))
			return
		}
		for element := range locator.CSS.All(ctx, s.doc.root) {
			if raw, present := rawValue(element, locator); present && !yield(raw) {
				return
			}
		}
	}
}

func rawValue(element *html.Node, locator storerule.Locator) (raw string, present bool) {
	switch {
	case locator.Attribute != "":
		return lookUp(element, strings.ToLower(locator.Attribute))
	case element.FirstChild != nil && (element.DataAtom == atom.Script || locator.JSON != ""):
		return element.FirstChild.Data, true
	}
	return textOf(element), true
}

// refine applies a locator's JSON path and pattern to the text that its selector found.
func refine(raw string, locator storerule.Locator) (found locatedValue, ok bool) {
	found = locatedValue{forMachines: locator.Attribute != "", locator: locator}
	if locator.JSON != "" {
		start := max(strings.IndexAny(raw, "{["), 0) // A script may first name a variable.
		result := gjson.Get(raw[start:], locator.JSON)
		if result.Type == gjson.Null || (result.Type == gjson.False && locator.Pattern == nil) {
			return locatedValue{}, false
		}
		raw, found.forMachines = result.String(), true
	}
	if locator.Pattern != nil {
		groups := locator.Pattern.FindStringSubmatch(raw)
		if groups == nil {
			return locatedValue{}, false
		}
		raw = groups[min(1, len(groups)-1)]
	}
	found.text = tidy(raw)
	return found, true
}

func (s ruleSearch) finds(ctx context.Context, field storerule.Field) bool {
	for range s.values(ctx, field) {
		return true
	}
	return false
}

func (s ruleSearch) text(ctx context.Context, field storerule.Field) string {
	for found := range s.values(ctx, field) {
		if found.text != "" {
			return found.text
		}
	}
	return ""
}

// money returns a field's first amount, if any, and the locator that found it.
func (s ruleSearch) money(ctx context.Context, field storerule.Field) (*schemas.Money, string, error) {
	for found := range s.values(ctx, field) {
		if money, err := s.parseMoney(found); money != nil || err != nil {
			return money, found.locator.String(), err
		}
	}
	return nil, "", nil
}

// parseMoney returns nil for a value that is no price.
func (s ruleSearch) parseMoney(found locatedValue) (money *schemas.Money, err error) {
	written, ok := amount.Parse(found.text, s.place.Resolve(""))
	if !ok || strings.HasPrefix(found.text, "-") && written.Symbol == "" {
		return money, nil
	}
	code := s.place.Resolve(written.Symbol)
	if code == "" {
		return nil, errCurrencyUnnamed
	}
	if found.forMachines && amount.IsPlain(found.text) {
		written.Decimal = found.text
	}
	if found.locator.MinorUnits {
		written.Decimal = fromMinorUnits(written.Decimal, code)
	}
	if parsed, err := schemas.ParseMoney(written.Decimal, code); err == nil {
		money = parsed
	}
	return money, nil
}

package extract

import (
	"context"
	"errors"
	"iter"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/pricetide/pricetide/internal/shop/amount"
	"github.com/pricetide/pricetide/internal/shop/storerule"
	"github.com/pricetide/pricetide/schemas"
)

var errCurrencyUnnamed = errors.New("the price is there, but nothing says in which currency")

// ruleSearch looks up the fields of a rule in one answer.
type ruleSearch struct {
	doc   *document
	body  []byte
	place amount.Place
}

// spotValue is what a spot held.
type spotValue struct {
	text string
	// forMachines is set where a point is a decimal point.
	forMachines bool
	spot        storerule.Spot
}

// values yields what each spot holds, in order. An element without text yields an empty value.
func (s ruleSearch) values(ctx context.Context, field storerule.Field) iter.Seq[spotValue] {
	return func(yield func(spotValue) bool) {
		for _, spot := range field {
			for raw := range s.rawValues(ctx, spot) {
				if found, ok := refine(raw, spot); ok && !yield(found) {
					return
				}
			}
		}
	}
}

func (s ruleSearch) rawValues(ctx context.Context, spot storerule.Spot) iter.Seq[string] {
	return func(yield func(string) bool) {
		if spot.CSS == nil {
			yield(string(s.body))
			return
		}
		for element := range spot.CSS.All(ctx, s.doc.root) {
			if raw, present := rawValue(element, spot); present && !yield(raw) {
				return
			}
		}
	}
}

func rawValue(element *html.Node, spot storerule.Spot) (raw string, present bool) {
	switch {
	case spot.Attribute != "":
		return lookUp(element, strings.ToLower(spot.Attribute))
	case element.FirstChild != nil && (element.DataAtom == atom.Script || spot.JSON != ""):
		return element.FirstChild.Data, true
	}
	return textOf(element), true
}

func refine(raw string, spot storerule.Spot) (found spotValue, ok bool) {
	found = spotValue{forMachines: spot.Attribute != "", spot: spot}
	if spot.JSON != "" {
		result := gjson.Get(raw[max(strings.IndexAny(raw, "{["), 0):], spot.JSON) // A script may first name a variable.
		if result.Type == gjson.Null || (result.Type == gjson.False && spot.Pattern == nil) {
			return spotValue{}, false
		}
		raw, found.forMachines = result.String(), true
	}
	if spot.Pattern != nil {
		groups := spot.Pattern.FindStringSubmatch(raw)
		if groups == nil {
			return spotValue{}, false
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

// money gives a field's first amount, if any, and the spot that held it.
func (s ruleSearch) money(ctx context.Context, field storerule.Field) (money *schemas.Money, evidence string, err error) {
	for found := range s.values(ctx, field) {
		if money, err := s.appraise(found); money != nil || err != nil {
			return money, found.spot.String(), err
		}
	}
	return nil, "", nil
}

// appraise gives nil for a value that is no price.
func (s ruleSearch) appraise(found spotValue) (money *schemas.Money, err error) {
	written, ok := amount.Parse(found.text, s.place.Resolve(""))
	if !ok || strings.HasPrefix(found.text, "-") && written.Mark == "" {
		return money, nil
	}
	code := s.place.Resolve(written.Mark)
	if code == "" {
		return nil, errCurrencyUnnamed
	}
	if found.forMachines && amount.IsPlain(found.text) {
		written.Decimal = found.text
	}
	if found.spot.MinorUnits {
		minor, _ := strconv.ParseInt(written.Decimal, 10, 64)
		written.Decimal = (&schemas.Money{Minor: minor, Currency: code}).Decimal()
	}
	if parsed, err := schemas.ParseMoney(written.Decimal, code); err == nil {
		money = parsed
	}
	return money, nil
}

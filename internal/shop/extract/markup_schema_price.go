package extract

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The merits of one of an offer's prices. Each outweighs all those before it.
const (
	includesTax = 1 << iota
	notRegular
	onTheOffer
	onSale
	forOnePiece
	inForce
)

// candidatesOf reads an offer's own price and its specifications. Of those that could be the price, the ones of most merit are.
func (r *schemaReader) candidatesOf(t *thing, currency string) (candidates []candidate) {
	specifications := r.things(t, "pricespecification")
	for _, specification := range specifications {
		currency = cmp.Or(currency, specification.text("pricecurrency"))
	}
	var merits []int
	top, offerRole := 0, r.roleOf(t)
	note := func(holder *thing, evidence string, merit int) {
		like := candidate{currency: cmp.Or(holder.text("pricecurrency"), currency), role: max(r.roleOf(holder), offerRole), evidence: evidence}
		for _, c := range slices.DeleteFunc(r.amounts(holder, "price", like), func(c candidate) bool { return isZero(c.amount) }) {
			if candidates, merits = append(candidates, c), append(merits, merit); c.role == rolePrice {
				top = max(top, merit)
			}
		}
	}
	note(t, "Offer.price", inForce|forOnePiece|onTheOffer)
	for _, specification := range specifications {
		note(specification, "Offer.priceSpecification", r.meritOf(specification))
	}
	for i, merit := range merits {
		switch c := &candidates[i]; {
		case c.role != rolePrice || merit == top:
		case top&^merit&onSale != 0, merit&(notRegular|onTheOffer) == 0:
			c.role = roleList
		default:
			c.role = rolePart
		}
	}
	if len(candidates) > 0 {
		return candidates
	}
	low, high := t.text("lowprice"), t.text("highprice")
	bound := candidate{currency: currency, role: roleBound, evidence: "AggregateOffer.lowPrice"}
	if shortest(low) == shortest(high) || high == "" && cmp.Or(t.text("offercount"), "1") == "1" {
		bound.role = rolePrice
	}
	return r.amounts(t, "lowprice", bound)
}

func (r *schemaReader) meritOf(specification *thing) (merit int) {
	kind := term(specification.member("pricetype"))
	for flag, holds := range map[int]bool{
		includesTax: term(specification.text("valueaddedtaxincluded")) != "false",
		notRegular:  kind != "regularprice",
		onSale:      kind == "saleprice",
		forOnePiece: !r.isBulk(specification),
		inForce:     isToday(specification.text("validfrom"), specification.text("validthrough")),
	} {
		if holds {
			merit |= flag
		}
	}
	return merit
}

// isBulk reports whether a price holds only from several pieces on.
func (r *schemaReader) isBulk(t *thing) bool {
	least, _ := strconv.ParseFloat(r.follow(t.first("eligiblequantity").thing).text("minvalue", "value"), 64)
	return least > 1
}

// isSubscription reports whether an offer's name or link makes it one for repeated deliveries.
func isSubscription(t *thing) bool {
	return textCues.in(words(t.text("name")))&(cueSubscription|cueOnce) == cueSubscription || strings.Contains(t.text("url"), "selling_plan=")
}

// isToday compares whole days, as ISO 8601 text, since shops seldom give a time zone. Either end may be empty.
func isToday(start, end string) bool {
	today := time.Now().UTC().Format(time.DateOnly)
	return start[:min(len(start), len(today))] <= today && (end == "" || today <= end)
}

// amounts makes a candidate like the given one from each value of a property.
func (r *schemaReader) amounts(t *thing, property string, like candidate) (candidates []candidate) {
	for _, v := range r.within(t.values(property)) {
		c := like
		if money := r.follow(v.thing); money != nil {
			v, c.currency = money.first("value", "amount", "price"), cmp.Or(money.text("currency", "pricecurrency"), c.currency)
		}
		c.amount, c.notation, c.origin = v.text, v.notation, r.origin
		if v.struck {
			c.role = roleList
		}
		candidates = append(candidates, c)
	}
	return candidates
}

// roleOf judges the price of an offer or of a price specification.
func (r *schemaReader) roleOf(t *thing) role {
	switch {
	case t.has("billingduration"), t.is("deliverychargespecification", "paymentchargespecification"), r.isPerUnit(t):
		return rolePart
	case t.has("validformembertier"):
		return roleMember
	}
	switch term(t.member("pricecomponenttype")) {
	case "installment", "downpayment", "subscription", "activationfee":
		return rolePart
	}
	switch term(t.member("pricetype")) {
	case "", "saleprice", "regularprice":
		return rolePrice
	}
	return roleList
}

// isPerUnit reports whether a price is for a measure, such as a kilogram, and not for one piece.
func (r *schemaReader) isPerUnit(t *thing) bool {
	quantity := r.follow(t.first("referencequantity").thing)
	switch cmp.Or(quantity.text("unitcode"), t.text("unitcode")) {
	case "", "C62", "H87", "EA":
		return cmp.Or(quantity.text("value"), "1") != "1"
	}
	return true
}

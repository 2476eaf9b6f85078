package extract

import (
	"cmp"
	"strconv"
	"strings"
	"time"
)

// merit ranks the prices of one offer. It is a set of flags, each of which outweighs all those before it.
type merit int

const (
	includesTax merit = 1 << iota // It is not marked as leaving out VAT.
	notRegular                    // It is not marked as the regular price.
	onTheOffer                    // It is the offer's own price, and not a specification's.
	onSale                        // It is marked as the sale price.
	forOnePiece                   // It has no minimum quantity.
	inForce                       // It is valid today.
)

// pricesOf reads an offer's own price and those of its specifications or, if it has none, the low end of its range.
func (r *schemaReader) pricesOf(t *thing, currency string) (prices []rawPrice) {
	specifications := r.things(t, "pricespecification")
	for _, specification := range specifications {
		currency = cmp.Or(currency, specification.text("pricecurrency"))
	}
	var merits []merit
	offerRole := r.roleOf(t)
	add := func(holder *thing, property string, m merit) {
		template := rawPrice{
			currency: cmp.Or(holder.text("pricecurrency"), currency),
			role:     max(r.roleOf(holder), offerRole),
			property: property,
		}
		for _, raw := range r.amounts(holder, "price", template) {
			if !isZero(raw.amount) {
				prices = append(prices, raw)
				merits = append(merits, m)
			}
		}
	}
	add(t, "Offer.price", inForce|forOnePiece|onTheOffer)
	for _, specification := range specifications {
		add(specification, "Offer.priceSpecification", r.meritOf(specification))
	}
	if len(prices) == 0 {
		return r.lowPrices(t, currency)
	}
	demoteLesserPrices(prices, merits)
	return prices
}

// demoteLesserPrices leaves the role of price only to the prices of most merit. Merits has an element for each price.
func demoteLesserPrices(prices []rawPrice, merits []merit) {
	var top merit
	for i, m := range merits {
		if prices[i].role == rolePrice {
			top = max(top, m)
		}
	}
	for i, m := range merits {
		losesToSale := top&onSale != 0 && m&onSale == 0
		isRegular := m&(notRegular|onTheOffer) == 0
		switch {
		case prices[i].role != rolePrice || m == top:
		case losesToSale, isRegular:
			prices[i].role = roleList
		default:
			prices[i].role = rolePart
		}
	}
}

// lowPrices reads the low end of an aggregate offer, which is the price if the range has only one.
func (r *schemaReader) lowPrices(t *thing, currency string) []rawPrice {
	low, high := t.text("lowprice"), t.text("highprice")
	template := rawPrice{currency: currency, role: roleBound, property: "AggregateOffer.lowPrice"}
	if trimZeros(low) == trimZeros(high) || high == "" && cmp.Or(t.text("offercount"), "1") == "1" {
		template.role = rolePrice
	}
	return r.amounts(t, "lowprice", template)
}

func (r *schemaReader) meritOf(specification *thing) (total merit) {
	kind := term(specification.enumValue("pricetype"))
	for flag, holds := range map[merit]bool{
		includesTax: term(specification.text("valueaddedtaxincluded")) != "false",
		notRegular:  kind != "regularprice",
		onSale:      kind == "saleprice",
		forOnePiece: !r.isBulk(specification),
		inForce:     isToday(specification.text("validfrom"), specification.text("validthrough")),
	} {
		if holds {
			total |= flag
		}
	}
	return total
}

// isBulk reports whether a price holds only from several pieces on.
func (r *schemaReader) isBulk(t *thing) bool {
	least, _ := strconv.ParseFloat(r.follow(t.first("eligiblequantity").thing).text("minvalue", "value"), 64)
	return least > 1
}

// isSubscription reports whether an offer's name or link makes it one for repeated deliveries.
func isSubscription(t *thing) bool {
	name := textCues.in(words(t.text("name")))
	return name.has(cueSubscription) && !name.has(cueOnce) || strings.Contains(t.text("url"), "selling_plan=")
}

// isToday reports whether today is in a range of ISO 8601 dates, either end of which may be empty. It compares whole
// days, since shops seldom give a time zone.
func isToday(start, end string) bool {
	today := time.Now().UTC().Format(time.DateOnly)
	return firstBytes(start, len(today)) <= today && (end == "" || today <= end)
}

// amounts returns a copy of the template for each value of a property.
func (r *schemaReader) amounts(t *thing, property string, template rawPrice) (prices []rawPrice) {
	for _, v := range r.countSteps(t.values(property)) {
		raw := template
		if money := r.follow(v.thing); money != nil {
			v = money.first("value", "amount", "price")
			raw.currency = cmp.Or(money.text("currency", "pricecurrency"), raw.currency)
		}
		raw.amount, raw.notation = v.text, v.notation
		raw.origin = r.origin
		if v.struck {
			raw.role = roleList
		}
		prices = append(prices, raw)
	}
	return prices
}

// roleOf returns the role of the price in an offer or in a price specification.
func (r *schemaReader) roleOf(t *thing) priceRole {
	switch {
	case t.has("billingduration"), t.is("deliverychargespecification", "paymentchargespecification"), r.isPerUnit(t):
		return rolePart
	case t.has("validformembertier"):
		return roleMember
	}
	switch term(t.enumValue("pricecomponenttype")) {
	case "installment", "downpayment", "subscription", "activationfee":
		return rolePart
	}
	switch term(t.enumValue("pricetype")) {
	case "", "saleprice", "regularprice":
		return rolePrice
	}
	return roleList
}

// isPerUnit reports whether a price is for a measure, such as a kilogram, and not for one piece.
func (r *schemaReader) isPerUnit(t *thing) bool {
	quantity := r.follow(t.first("referencequantity").thing)
	switch cmp.Or(quantity.text("unitcode"), t.text("unitcode")) {
	case "", "C62", "H87", "EA": // The UN/CEFACT codes for one piece.
		return cmp.Or(quantity.text("value"), "1") != "1"
	}
	return true
}

package extract

import (
	"slices"
)

// fromOpenGraph gives the one product that a page's meta tags can describe.
func fromOpenGraph(doc *document) ([]*product, error) {
	only := &offer{
		stock: stockOf(doc.metaValue("product:availability", "og:availability")),
		used:  isUsed(doc.metaValue("product:condition", "og:condition")),
	}
	tagged := func(role role, prefixes ...string) (candidates []candidate) {
		for _, prefix := range prefixes {
			currency := doc.metaValue(prefix+":currency", "product:price:currency", "og:price:currency")
			for _, amount := range slices.Concat(doc.meta[prefix+":amount"], doc.meta[prefix]) {
				candidates = append(candidates, candidate{
					amount: amount, notation: forMachines, currency: currency,
					role: role, origin: OpenGraph, evidence: prefix + ":amount",
				})
			}
		}
		return candidates
	}
	sale, regularRole := tagged(rolePrice, "product:sale_price"), roleList
	if len(sale) == 0 || isZero(sale[0].amount) || !isToday(doc.metaValue("product:sale_price_dates:start"), doc.metaValue("product:sale_price_dates:end")) {
		sale, regularRole = nil, rolePrice
	}
	only.candidates = slices.Concat(
		sale,
		tagged(regularRole, "product:price", "og:price", "og:product:price"),
		tagged(roleList, "product:original_price"),
	)
	if len(only.candidates) == 0 {
		only.candidates = twitterPrice(doc)
	}
	return []*product{{isPage: true, offers: []*offer{only}, labels: labels{
		title: doc.metaValue("og:title"),
		sku:   doc.metaValue("product:retailer_item_id"),
		gtin:  doc.metaValue("product:ean", "product:upc", "product:isbn"),
		image: doc.metaValue("og:image"),
	}}}, nil
}

// twitterPrice reads a Twitter card, whose two fields are free text under a label.
func twitterPrice(doc *document) []candidate {
	for _, field := range [...]string{"1", "2"} {
		switch term(doc.metaValue("twitter:label" + field)) {
		case "price", "preis", "prix", "precio", "prezzo", "preço", "prijs", "pris", "cena", "цена":
			return []candidate{{amount: doc.metaValue("twitter:data" + field), origin: OpenGraph, evidence: "twitter:data" + field}}
		}
	}
	return nil
}

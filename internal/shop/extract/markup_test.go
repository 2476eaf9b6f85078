package extract

import "testing"

func specified(specifications string) string {
	return fan(`{"@type":"Offer","priceCurrency":"EUR","priceSpecification":` + specifications + `}`)
}

// markupShapes each give a price of 24, with no text to help.
var markupShapes = map[string]string{
	"sale beside the offer's price": fan(euros("30", `,"priceSpecification":{"priceType":"https://schema.org/SalePrice","price":24}`)),
	"sale beside a plain price":     specified(`[{"price":30},{"priceType":"SalePrice","price":24}]`),
	"sale that has ended":           specified(`[{"price":24},{"priceType":"SalePrice","price":20,"validThrough":"2001-01-01T00:00:00Z"}]`),
	"sale that has not begun":       fan(euros("24", `,"priceSpecification":{"priceType":"SalePrice","price":20,"validFrom":"2999-01-01"}`)),
	"old date on the only price":    specified(`{"price":24,"validThrough":"2001-01-01"}`),
	"regular price alone":           specified(`{"priceType":"https://schema.org/RegularPrice","price":24}`),
	"regular price and a lower":     specified(`[{"priceType":"RegularPrice","price":30},{"price":24}]`),
	"with and without tax":          specified(`[{"price":20,"valueAddedTaxIncluded":false},{"price":24,"valueAddedTaxIncluded":true}]`),
	"without tax alone":             specified(`{"price":24,"valueAddedTaxIncluded":"false"}`),
	"tiers":                         specified(`[{"price":24,"eligibleQuantity":{"minValue":1}},{"price":20,"eligibleQuantity":{"minValue":10}}]`),
	"a least order":                 fan(euros("24", `,"eligibleQuantity":{"minValue":10}`)),
	"tiers as offers":               fan(`[` + euros("24", "") + `,` + euros("20", `,"eligibleQuantity":{"minValue":5}`) + `]`),
	"list written as an object":     specified(`{"0":{"price":"24.00"},"priceCurrency":"EUR"}`),
	"offers written as an object":   fan(`{"0":` + euros("24", "") + `}`),
	"price as an object":            fan(`{"@type":"Offer","price":{"@type":"MonetaryAmount","value":24,"currency":"EUR"}}`),
	"sellers without prices":        fan(`{"@type":"AggregateOffer","lowPrice":24,"highPrice":24,"priceCurrency":"EUR","offers":[{"@type":"Offer","url":"/a"}]}`),
	"aggregate with a price of 0":   fan(`{"@type":"AggregateOffer","price":0,"lowPrice":"24","highPrice":"24.00","priceCurrency":"EUR"}`),
	"variants without offers":       script(`{"@type":"ProductGroup","name":"Desk Fan","hasVariant":[{"sku":"a"}],"offers":` + euros("24", "") + `}`),
	"name in another order":         script(`{"@type":"Product","name":"Fan, Desk","offers":`+euros("24", "")+`}`) + item("Product", `<b itemprop="name">Desk Fan</b>`),
	"value left out":                fan(euros("24", `,"sku": ,"gtin":`)),
	"values without quotes":         fan(euros("24", `,"sku": AB-1,"gtin": 0123, "availability": https://schema.org/InStock `)),
	"comma left out":                fan("{\"@type\":\"Offer\"\n\"seller\":{\"name\":\"A\"}\n\"price\":24\n\"priceCurrency\":\"EUR\"}"),
	"single quotes":                 script(`{'@type':'Product','name':'Desk Fan','offers':{'price':'24.00','priceCurrency':'EUR'}}`),
	"inches before a comma":         fan(euros("24", `,"name":"12", white, "quiet" fan"`)),
	"meta tags without amount":      meta("product:price", "24.00") + meta("product:price:currency", "EUR"),
}

func TestMarkupShapes(t *testing.T) {
	for name, html := range markupShapes {
		if got := Read(Page{URL: fanLink, Body: []byte(`<h1>Desk Fan</h1>` + html)}); summary(got) != "24.00 EUR" {
			t.Errorf("%s: got %s (%s)", name, summary(got), got.Cause)
		}
	}
}

// localCases have a page's language, or none, and its text.
var localCases = []struct{ language, html, want string }{
	{"hr", `<p class="price">1.299,00 Kn</p>`, "1299.00 HRK"},
	{"hr", fan(`{"price":"99.00","priceCurrency":"HRK"}`), "99.00 HRK"},
	{"bg", `<p class="price">39,10 лв.</p>`, "39.10 BGN"},
	{"bg", fan(euros("20", "")) + `<p class="price">39,12 лв. / 20,00 €</p>`, "20.00 EUR"},
	{"hr", `<p class="price"><span>20,00 €</span> <span>(150,69 kn)</span></p>`, "20.00 EUR"},
	{"en", `<p>Holds 22 kN</p><p>120.000 KM</p>`, "no_price"},
	{"bs", `<p class="price">49,90 KM</p>`, "49.90 BAM"},
	{"de", `<p>Reichweite 120 km</p><p>24,00 €</p>`, "24.00 EUR"},
	{"mk", `<p class="price">1.290 ден.</p>`, "1290.00 MKD"},
	{"sq", `<p class="price">2,500 Lekë</p>`, "2500.00 ALL"},
	{"cs", `<p class="price">1 290 Kc</p>`, "1290.00 CZK"},
	{"ro", `<p class="price">129<sup>99</sup> ron</p>`, "129.99 RON"},
	{"pl", `<p class="price">129,99 pln</p>`, "129.99 PLN"},
	{"sv", `<p class="price">1 299:-</p>`, "1299.00 SEK"},
	{"nb", `<p class="price">1 299,-</p>`, "1299.00 NOK"},
	{"da", `<p class="price">kr. 1.299,95</p>`, "1299.95 DKK"},
	{"de-CH", `<p class="price">Fr. 1’299.–</p>`, "1299.00 CHF"},
	{"hu", `<p class="price">12 990 Ft</p>`, "12990.00 HUF"},
	{"es-PE", `<p class="price">S/. 129.90</p>`, "129.90 PEN"},
	{"es-GT", `<p class="price">Q129.00</p>`, "129.00 GTQ"},
	{"es-PY", `<p class="price">Gs. 129.000</p>`, "129000 PYG"},
	{"es-BO", `<p class="price">Bs. 129,00</p>`, "129.00 BOB"},
	{"es-MX", `<p class="price">$1,299.00 MXN</p>`, "1299.00 MXN"},
	{"en", `<p class="price">$24.00 CAD</p>`, "24.00 CAD"},
	{"en", `<p class="price">AUD $24.00</p>`, "24.00 AUD"},
	{"en", `<p class="price">CAD$ 24.00</p>`, "24.00 CAD"},
	{"en", `<p class="price">NZD$24.00</p>`, "24.00 NZD"},
	{"fr", `<p class="price">24,00 $ CA</p>`, "24.00 CAD"},
	{"fr", `<p class="price">12 500 FCFA</p><script>shop={currency:"XOF"}</script>`, "12500 XOF"},
	{"en", `<p class="price">Rs. 1,299/-</p><script>shop={"currencyCode":"INR"}</script>`, "1299.00 INR"},
	{"en", `<p class="price">$24.00</p><script>Shopify.currency = {"active":"AUD"};</script>`, "24.00 AUD"},
	{"en", `<p class="price">$24.00</p><script>list=[{currency:"AUD"},{currency:"USD"}]</script>`, "24.00 USD"},
	{"en-CA", `<p class="price">$24.00</p><script>track({currency:"USD"})</script>`, "24.00 CAD"},
	{"en", `<p class="price">Rs. 1,299</p>`, "ambiguous"},
	{"en", `<p class="price">R 1 299.00</p>`, "1299.00 ZAR"},
	{"en", `<p class="price">UGX 129,000</p>`, "129000 UGX"},
	{"en", `<p class="price">TSh 129,000</p>`, "129000.00 TZS"},
	{"en", `<p class="price">₹ 1,29,900.00</p>`, "129900.00 INR"},
	{"id", `<p class="price">Rp. 129.000,-</p>`, "129000.00 IDR"},
	{"vi", `<p class="price">1.290.000<sup>đ</sup></p>`, "1290000 VND"},
	{"ja", `<p class="price">税込 12,800<span>円</span></p>`, "12800 JPY"},
	{"zh-TW", `<p class="price">NT$1,290</p>`, "1290.00 TWD"},
	{"ko", `<p class="price"><b>12,900</b>원</p>`, "12900 KRW"},
	{"ru", `<p class="price">1 290 руб./шт</p>`, "1290.00 RUB"},
	{"uz", `<p class="price">129 000 сум</p>`, "129000.00 UZS"},
	{"tr", `<p class="price">1.299,90 TL + KDV</p><p class="price">KDV Dahil: 1.559,88 TL</p>`, "1559.88 TRY"},
	{"he", `<p class="price">129 ש"ח</p>`, "129.00 ILS"},
	{"en", `<p class="price">EGP1,299.00</p>`, "1299.00 EGP"},
	{"en", `<p class="price">85p</p>`, "no_price"},
}

func TestLocalPrices(t *testing.T) {
	for _, test := range localCases {
		body := `<html lang="` + test.language + `"><title>Desk Fan</title><h1>Desk Fan</h1>` + test.html + buyButton
		if got := Read(Page{URL: "https://shop.example.com/fan", Body: []byte(body)}); summary(got) != test.want {
			t.Errorf("%s: got %s (%s), want %s", test.html, summary(got), got.Cause, test.want)
		}
	}
}

// saleCases each show a price of 24 among other amounts.
var saleCases = map[string]string{
	"from and for":           `<p><em>De: <b>€ 30,00</b></em></p><p><em>Por: <b>€ 24,00</b></em></p><p>ou 3x de € 8,00 sem juros</p>`,
	"Dutch from and for":     `<p>Van € 30,00 voor € 24,00</p>`,
	"was, after":             `<p class="price">€24.00 (was €30.00)</p>`,
	"deep cut":               `<p class="price"><span class="price-old">€300.00</span> <span>€24.00</span></p>`,
	"struck in capitals":     fan(euros("30", "")) + `<p><span style="TEXT-DECORATION: LINE-THROUGH">€30</span></p><p>Quiet</p><p>€24</p>`,
	"struck after a comment": `<style>/* sale */ span.x{text-decoration:line-through}</style>` + fan(euros("30", "")) + `<p><span class="x">€30</span></p><p>€24</p>`,
	"struck by an attribute": fan(euros("30", "")) + `<p><span class="price" data-a-strike="true">€30</span></p><p class="price">€24</p>`,
	"struck far outside":     fan(euros("30", "")) + `<del><span><span><span><span><span><span><b class="price">€30</b></span></span></span></span></span></span></del><p class="price">€24</p>`,
	"saving in a bracket":    `<p class="price">€24.00 <span>(€6.00 cheaper)</span></p>`,
	"you pay":                `<p>Price: €30.00</p><p>Discount: €6.00</p><p>You pay: €24.00</p>`,
	"table of tiers":         `<table><tr><th>Quantity<th>Price<tr><td>1+<td class="price">€24.00<tr><td>10+<td class="price">€22.00<tr><td>50+<td class="price">€20.00</table>`,
	"tier by words":          `<p class="price">€24.00</p><p class="price">10 or more: €20.00</p>`,
	"multibuy":               `<p class="price">2 for €40</p><p class="price">€24.00</p>`,
	"multibuy below":         `<p class="price">€24.00</p><p class="price">Buy 3 for €20.00 each</p>`,
	"plus VAT":               `<p class="price">€20.00 + VAT</p><p class="price">€24.00</p>`,
	"plus shipping":          `<p class="price">€24.00 + shipping</p>`,
	"struck range":           `<p class="price"><del><b>€20.00</b> – <b>€40.00</b></del> <b>€24.00</b></p>`,
	"plus IVA":               `<p class="price">20,00 € + IVA</p><p class="price">24,00 €</p>`,
	"tax in a bracket":       `<p class="price">€20.00 (€24.00 inc. VAT)</p>`,
	"amount of tax":          `<p class="price">€24.00</p><p class="price">VAT: €4.00</p>`,
	"tax included in it":     `<p class="price">€24.00</p><p>Includes €4.00 VAT</p>`,
	"per piece in a pack":    `<p class="price">€24.00</p><p class="price">(€2.00 / piece)</p>`,
	"per piece, near":        `<p class="price">€24.00 <span>(€12.00 each)</span></p>`,
	"empty basket":           `<p>Your basket: €0.00</p><p class="price">€24.00</p>`,
	"previous and next":      `<div class="product-nav"><div class="prev"><a href="/a">Plug</a><span class="price">€19.00</span></div></div><p class="price">€24.00</p>`,
	"symbol drawn by style":  `<p class="price"><i class="fa fa-eur"></i> 24.00</p>`,
	"custom elements":        `<price-list><sale-price><span class="sr-only">Sale price</span>€24,00</sale-price><compare-at-price><span class="sr-only">Regular price</span>€30,00</compare-at-price></price-list>`,
	"old table layout":       `<table><tr><td><font size="2"><b>Retail Price:</b> €30.00<br><b>Our Price:</b> <font color="red">€24.00</font><br>You save €6.00!</font></table>`,
	"label in one text":      `<div>Item no. 4711 Weight 2.50 kg Price €24.00 Delivery in 2-3 days</div>`,
	"spaced by a template":   "<p class=\"price\">Price:" + spaces + "€" + spaces + "24.00" + spaces + "incl. VAT</p>",
	"auction":                `<div><span>Price:</span><span id="prcIsum">EUR 24.00</span></div><div>Approximately US $28.10</div><div>Postage: <span>EUR 5.00</span></div>`,
	"lowest price in words":  `<p class="price">€24.00</p><p class="price">Niedrigster Preis der letzten 30 Tage: 20,00 €</p>`,
	"lowest price, Italian":  `<p class="price">24,00 €</p><p class="price">Prezzo più basso negli ultimi 30 giorni: 20,00 €</p>`,
	"lowest price, French":   `<p class="price">24,00 €</p><p class="price">Prix le plus bas : 20,00 €</p>`,
	"lowest price by class":  `<p class="price">24,00 €</p><p class="omnibus-price">20,00 €</p>`,
	"lowest price, Finnish":  `<p class="price">24,00 €</p><p class="price">Alin hinta 30 pv: 20,00 €</p>`,
	"deposit":                `<p class="price">24,00 €</p><p class="price">zzgl. 3,30 € Pfand</p>`,
	"wrapper says sale":      `<div class="price-box sale"><p class="price-standard">€30.00</p><p class="price-sales">€24.00</p></div>`,
	"trade price":            `<p class="price">€24.00</p><p class="price">Trade price: €20.00</p>`,
	"free gift":              `<p class="price">Free case worth €10.00</p><p class="price">€24.00</p>`,
	"split zero cents":       `<p class="price"><span>24</span><span>,</span><span>-</span><span>€</span></p>`,
	"total of a bundle":      `<p class="price">€24.00</p><div><p>Total price: <b class="price">€61.00</b></p><button>Add all three to cart</button></div>`,
}

const spaces = "\n                                                                                                    "

func TestPricesAmongOtherAmounts(t *testing.T) {
	for name, html := range saleCases {
		page := shopPage(html + buyButton)
		page.Explain = true
		if got := Read(page); summary(got) != "24.00 EUR" {
			t.Errorf("%s: got %s: %+v", name, summary(got), got.Candidates)
		}
	}
}

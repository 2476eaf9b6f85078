package extract

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

const (
	shopifyMeta = `<script>Shopify.currency = {"active":"EUR"}; var meta = {"product":{"variants":[{"id":1,"price":1000},{"id":2,"price":2050}]}};</script>`
	wooForm     = `<form data-product_variations='[{"variation_id":1,"attributes":{"attribute_size":"s"},"display_price":10},` +
		`{"variation_id":2,"attributes":{"attribute_size":"l"},"display_price":20.5,"display_regular_price":30}]'></form>`
	nextData = `<script type="application/json">{"a":[{"name":"Plug {","price":3},{"brand":{},"name":"Desk Fan","price":{"value":12}}]}</script>`
)

// sourceCases give the amounts that a source takes for the price.
var sourceCases = map[string]struct {
	source     source
	html, want string
}{
	"Shopify": {fromPlatform, shopifyMeta, "10.00 20.50"},
	"Shopify theme": {fromPlatform, `<script>{"id":9,"handle":"plug","variants":[{"price":300,"compare_at_price":null}]}</script>` +
		`<script>{"id":1,"handle":"fan","variants":[{"price":5,"compare_at_price":900}]}</script>`, "0.05"},
	"Shopify, cut short": {fromPlatform, `<script>var meta = {"product":{"variants":[{"id":1,"price":10`, ""},
	"WooCommerce":        {fromPlatform, wooForm, "10 20.5"},
	"PrestaShop":         {fromPlatform, `<div data-product='{"name":"Desk Fan","price_amount":12.5}'>`, "12.5"},
	"BigCommerce":        {fromPlatform, `<script>var BCData = {"product_attributes":{"price":{"without_tax":{"value":10},"with_tax":{"value":12}}}};</script>`, "12"},
	"deep platform JSON": {fromPlatform, `<script>var meta = ` + strings.Repeat(`{"product":`, 100_000), ""},
	"Magento":            {fromPlatform, `<script>{"priceBox":{"priceConfig": {"prices":{"oldPrice":{"amount":15},"finalPrice":{"amount":12}}}}}</script>`, "12"},
	"Squarespace": {fromPlatform, `<script>Static.SQUARESPACE_CONTEXT = {"product":{"variants":[` +
		`{"onSale":true,"price":{"decimalValue":"15.00"},"salePrice":{"decimalValue":"12.00"}}]}};</script>`, "12.00"},
	"Twitter card":   {fromOpenGraph, meta("twitter:label1", "PRICE") + meta("twitter:data1", "$12"), "$12"},
	"app state":      {fromAppState, nextData, "12"},
	"Meta's pixel":   {fromAnalytics, `<script>fbq('track', 'ViewContent', {value: 12.5, currency: 'EUR'});</script>`, "12.5"},
	"computed value": {fromAnalytics, `<script>gtag('event', 'view_item', {value: 12 * rate});</script>`, ""},
	"another event":  {fromAnalytics, `<script>fbq('track', 'ViewContent'); fbq('track', 'AddToCart', {value: 3});</script>`, ""},
	"RDFa":           {fromRDFa, `<div typeof="schema:Product"><p rel="schema:offers"><b typeof="schema:Offer"><i property="schema:price" content="12"></i></b></p></div>`, "12"},
	"GoodRelations": {fromRDFa, `<div typeof="gr:Offering"><div rel="gr:hasPriceSpecification"><p typeof="gr:UnitPriceSpecification">` +
		`<b property="gr:hasCurrencyValue">12</b></p></div></div>`, "12"},
}

func TestSources(t *testing.T) {
	for name, test := range sourceCases {
		doc, err := parse("https://shop.example/products/fan", []byte("<h1>Desk Fan</h1>"+test.html))
		if err != nil {
			t.Fatal(err)
		}
		products, err := test.source(doc)
		var amounts []string
		for _, p := range products {
			for _, o := range p.offers {
				amounts = append(amounts, o.prices[0].amount)
			}
		}
		if got := strings.Join(amounts, " "); got != test.want || err != nil {
			t.Errorf("%s: got %q (%v), want %q", name, got, err, test.want)
		}
	}
}

func TestPlatformJSONPricesTheLinkedVariant(t *testing.T) {
	for query, html := range map[string]string{"?variant=2": shopifyMeta, "?attribute_size=l": wooForm} {
		got := Read(Page{URL: fanLink + query, Body: []byte("<h1>Desk Fan</h1>" + ogEuros("10") + html)})
		if summary(got) != "20.50 EUR" {
			t.Errorf("%s: got %s (%s)", query, summary(got), got.Cause)
		}
	}
}

func FuzzSources(f *testing.F) {
	for _, test := range sourceCases {
		f.Add(clip(test.html))
	}
	f.Fuzz(func(t *testing.T, html string) {
		if got := Read(Page{URL: fanLink, Body: []byte("<h1>Desk Fan</h1>" + html)}); got.Offer == nil && got.Cause == "" {
			t.Errorf("got %+v", got)
		}
		if object := strings.TrimSpace(html); startsWithOneOf(object, "{") && len(object) < maxJSONDepth && gjson.Valid(object) {
			if got := leadingObject(object + ";{}").Raw; got != object {
				t.Errorf("%s was cut to %s", object, got)
			}
		}
	})
}

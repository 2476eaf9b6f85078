package extract

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/schemas"
)

const (
	fanLink  = "https://shop.example/fan"
	utf8HTML = "text/html; charset=utf-8"
)

func script(text string) string { return `<script type="application/ld+json">` + text + `</script>` }

func fan(offers string) string {
	return script(`{"@type":"Product","name":"Desk Fan","offers":` + offers + `}`)
}

func euros(price, more string) string {
	return `{"@type":"Offer","priceCurrency":"EUR","price":` + price + more + `}`
}

func meta(property, content string) string {
	return `<meta property="` + property + `" content="` + content + `">`
}

func ogEuros(price string) string {
	return meta("product:price:amount", price) + meta("product:price:currency", "EUR")
}

func item(kind, inner string) string {
	return `<div itemscope itemtype="https://schema.org/` + kind + `">` + inner + `</div>`
}

func summary(result Result) string {
	if result.Offer == nil {
		return enum.Name(result.Status)
	}
	return decimalOf(result) + " " + result.Offer.GetPrice().GetCurrency()
}

var (
	sizes = fan(`[` + euros("10", `,"url":"?variant=1"`) + `,` + euros("20", `,"url":"?variant=2"`) + `]`)
	group = script(`{"@type":"ProductGroup","hasVariant":[{"sku":"S","offers":` + euros("10", "") + `},{"sku":"L","offers":` + euros("20", "") + `}]}`)
)

var readCases = map[string]struct{ query, html, want string }{
	"reference across scripts": {"", fan(`{"@id":"#o"}`) + script(euros("10", `,"@id":"#o"`)), "10.00 EUR"},
	"reference to itself":      {"", fan(`{"@id":"#o","@type":"AggregateOffer","offers":{"@id":"#o"}}`), "no_price"},
	"exponent":                 {"", fan(euros("1.25e3", "")), "1250.00 EUR"},
	"zero":                     {"", fan(euros("0", "")), "no_price"},
	"negative":                 {"", fan(euros("-1", "")), "no_price"},
	"cut short":                {"", script(`{"@type":"Offer","priceCurrency":"EUR","price":12`), "no_price"},
	"wrapped, with bare quote": {"", script("//<![CDATA[\n" + euros("10", `,"name":"12" fan, it\'s big", /* note */`) + ";\n//]]>"), "10.00 EUR"},

	"variant by link":         {"?variant=2", sizes + ogEuros("10"), "20.00 EUR"},
	"variant by sku":          {"#sku=L", group, "20.00 EUR"},
	"variant not named":       {"", sizes, "ambiguous"},
	"default variant":         {"", sizes + ogEuros("10"), "10.00 EUR"},
	"variant not listed":      {"?variant=3", sizes + ogEuros("10"), "ambiguous"},
	"variant not recognised":  {"?size=big", group + ogEuros("10"), "ambiguous"},
	"range":                   {"", fan(`{"@type":"AggregateOffer","lowPrice":10,"highPrice":20,"priceCurrency":"EUR"}`), "ambiguous"},
	"range of one":            {"", fan(`{"@type":"AggregateOffer","lowPrice":10,"highPrice":10,"priceCurrency":"EUR"}`), "10.00 EUR"},
	"used offer has the link": {"", fan(`[` + euros("5", `,"url":"/fan","itemCondition":"UsedCondition"`) + `,` + euros("10", "") + `]`), "10.00 EUR"},
	"only a unit price":       {"", fan(`{"priceSpecification":{"price":4,"priceCurrency":"EUR","referenceQuantity":{"unitCode":"KGM"}}}`), "no_price"},

	"sources conflict":     {"", fan(euros("10", "")) + ogEuros("12"), "ambiguous"},
	"currencies conflict":  {"", fan(`{"price":10,"priceCurrency":"USD"}`) + ogEuros("10"), "ambiguous"},
	"struck out":           {"", fan(euros("10", "")) + `<del>€10</del> €8`, "8.00 EUR"},
	"listed products":      {"", script(`{"@type":"ItemList","itemListElement":[{"@type":"Product","offers":` + euros("10", "") + `}]}`), "no_price"},
	"only another is sold": {"", fan(`[]`) + item("Product", `<b itemprop="name">Plug</b><i itemprop="price">€3</i>`), "no_price"},

	"point groups":     {"", fan(euros(`"1.299"`, "")) + `1.299,00 €`, "1299.00 EUR"},
	"point is unclear": {"", fan(euros(`"1.299"`, "")), "ambiguous"},
	"three decimals":   {"", fan(`{"price":"1.299","priceCurrency":"KWD"}`), "1.299 KWD"},
	"currency shown":   {"", fan(`{"price":10}`) + `£10.00`, "10.00 GBP"},
	"currency unknown": {"", fan(`{"price":10}`), "ambiguous"},

	"loose microdata":   {"", `<b itemprop="price">1 299,50 zł</b>`, "1299.50 PLN"},
	"loose list":        {"", fan(euros("10", "")) + `<b itemprop="price">€3</b><b itemprop="price">€4</b>`, "10.00 EUR"},
	"superscript cents": {"", item("Offer", `<b itemprop="price"><s>$30</s> $19<sup>99</sup></b>`), "19.99 USD"},
	"unfilled template": {"", item("Offer", `<b itemprop="price">€{{ prices[1] }}</b>`), "no_price"},
	"sale":              {"", ogEuros("10") + meta("product:sale_price:amount", "8"), "8.00 EUR"},
	"sale is over":      {"", ogEuros("10") + meta("product:sale_price:amount", "8") + meta("product:sale_price_dates:end", "2001-01-01"), "10.00 EUR"},

	"bot check":       {"", `<form action="/captcha"></form>`, "blocked"},
	"deep HTML":       {"", strings.Repeat("<div>", 1000), "error"},
	"deep JSON":       {"", script(strings.Repeat("[", 100_000)), "no_price"},
	"too many offers": {"", fan("[" + strings.Repeat("{},", maxSchemaSteps) + "{}]"), "error"},
}

func TestRead(t *testing.T) {
	for name, test := range readCases {
		got := Read(Page{URL: fanLink + test.query, Body: []byte(`<meta charset="utf-8"><h1>Desk Fan</h1>` + test.html)})
		if summary(got) != test.want || (got.Offer == nil) == (got.Cause == "") {
			t.Errorf("%s: got %s (%s), want %s", name, summary(got), got.Cause, test.want)
		}
	}
}

func TestReadGivesTheWholeOffer(t *testing.T) {
	page := script(`{"@type":"Product","name":"卓上 &amp;\n扇風機","sku":7,"gtin13":"4006381333931","image":{"url":"/fan.jpg"},"offers":{
		"availability":{"@id":"schema:SoldOut"},"seller":{"name":"Outlet"},"priceCurrency":"JPY","priceSpecification":[
		{"price":900,"validForMemberTier":{"name":"Gold"}},{"price":1500,"priceType":"ListPrice"},{"price":1200}]}}`)
	yen := func(minor int64) *schemas.Money { return &schemas.Money{Minor: minor, Currency: "JPY"} }
	want := Result{
		Status: schemas.Status_STATUS_PRICED, Stock: schemas.Stock_STOCK_OUT,
		Offer: &schemas.Offer{Price: yen(1200), ListPrice: yen(1500), CouponPrice: yen(900), Seller: "Outlet", Stock: schemas.Stock_STOCK_OUT},
		Title: "卓上 & 扇風機", SKU: "7", GTIN: "4006381333931", ImageURL: "https://shop.example/fan.jpg",
		Origin: JSONLD, Evidence: `Offer.priceSpecification = "1200"`,
		About: About{Kind: ProductPage, Names: []string{}},
	}
	got := Read(Page{URL: fanLink, ContentType: "text/html; charset=Shift_JIS", Body: encode(t, page, "shift_jis")})
	if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
		t.Error(diff)
	}
}

func TestHTTPStatusOutranksTheBody(t *testing.T) {
	for code, want := range map[int]string{
		200: "10.00 EUR", 206: "error", 304: "unchanged", 401: "blocked", 403: "blocked", 404: "gone", 410: "gone", 429: "blocked", 503: "error",
	} {
		if got := summary(Read(Page{Status: code, Body: []byte(ogEuros("10"))})); got != want {
			t.Errorf("%d: got %s, want %s", code, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, test := range readCases {
		f.Add(test.query, clip(test.html))
	}
	f.Fuzz(func(t *testing.T, query, html string) {
		got := Read(Page{URL: fanLink + query, Body: []byte(html)})
		if got.Offer == nil && got.Cause == "" || got.Offer != nil && got.Offer.GetPrice().Validate() != nil {
			t.Errorf("got %+v", got)
		}
	})
}

func FuzzRepairKeepsValidJSON(f *testing.F) {
	f.Add(`{"a":["x, ]", "// \" &amp; \\", 1],"b":{}}`)
	f.Fuzz(func(t *testing.T, text string) {
		repaired := repairJSON(text)
		var want, got map[string]any
		if json.Unmarshal([]byte(text), &want) != nil {
			return
		}
		if err := json.Unmarshal([]byte(repaired), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s became %s", text, repaired)
		}
	})
}

package extract

import (
	"html"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/pricetide/pricetide/schemas"
)

const fanState = `{"page":{"product":{"name":"Desk Fan","price":{"amount":"24.00","currencyCode":"EUR"}}}}`

func code(text string) string { return `<script>` + text + `</script>` }

func state(text string) string { return code(`window.__STATE__ = ` + text + `;`) }

func flight(text string) string { return code(`self.__next_f.push([1,` + strconv.Quote(text) + `])`) }

// stateCarriers are the ways in which frameworks put the same state in a page.
var stateCarriers = map[string]string{
	"JSON script":       `<script id="__NEXT_DATA__" type="application/json">` + fanState + `</script>`,
	"assignment":        code(`var quote = /"/; window.state = ` + fanState),
	"escaped":           code(`window.state = JSON.parse(` + strconv.Quote(fanState) + `)`),
	"escaped twice":     code(`window.state = JSON.parse(` + strconv.Quote(`{"body":`+strconv.Quote(fanState)+`}`) + `)`),
	"single quotes":     code(`window.state = JSON.parse('` + fanState + `')`),
	"unicode escapes":   code(`window.state = JSON.parse('` + strings.ReplaceAll(fanState, `"`, `\u0022`) + `')`),
	"hex escapes":       code(`window.state = JSON.parse("` + strings.ReplaceAll(fanState, `"`, `\x22`) + `")`),
	"percent escapes":   code(`window.state = JSON.parse(decodeURIComponent("` + url.PathEscape(fanState) + `"))`),
	"Next.js in pieces": flight(`5:["$","$L6",null,`+fanState[:40]) + flight(fanState[40:]+"]\n"),
	"attribute":         `<div data-page="` + html.EscapeString(fanState) + `"></div>`,
	"Nuxt": `<script type="application/json" id="__NUXT_DATA__">[["ShallowReactive",1],{"data":2,"self":1},["Reactive",3],` +
		`{"name":4,"price":5},"Desk Fan",{"amount":6,"currencyCode":7},"24.00","EUR"]</script>`,
	"React Router": code(`context.streamController.enqueue(` + strconv.Quote(
		`[{"_1":2},"product",{"_3":4,"_5":6},"title","Desk Fan","price",{"_7":8,"_9":10},"amount","24.00","currencyCode","EUR"]`) + `)`),
}

func TestStateIsReadFromEveryContainer(t *testing.T) {
	for name, html := range stateCarriers {
		if got := Read(shopPage(html)); summary(got) != "24.00 EUR" || got.Origin != AppState {
			t.Errorf("%s: got %s (%s)", name, summary(got), got.Cause)
		}
	}
}

const fanVariants = `{"handle":"fan","title":"The Fan","priceRange":{"minVariantPrice":{"amount":"10.0","currencyCode":"EUR"}},"variants":{"nodes":[
	{"id":"gid://shopify/ProductVariant/1","availableForSale":false,"price":{"amount":"10.0","currencyCode":"EUR"}},
	{"id":"gid://shopify/ProductVariant/2","availableForSale":true,"price":{"amount":"24.0","currencyCode":"EUR"}},
	{"id":"gid://shopify/ProductVariant/3","availableForSale":true,"price":{"amount":"30.0","currencyCode":"EUR"}}]}}`

func TestPriceInState(t *testing.T) {
	for name, test := range map[string]struct{ query, html, want string }{
		"name further in":   {"", state(`{"item":{"about":{"title":"Desk&#32;Fan"}},"price":{"formatted_current_price":"€24.00","reg_retail":30.5}}`), "24.00 EUR"},
		"sale before list":  {"", state(`{"name":"Desk Fan","currency":"EUR","price":30.5,"salePrice":24.5}`), "24.50 EUR"},
		"sale that is off":  {"", state(`{"name":"Desk Fan","currency":"EUR","price":24.5,"salePrice":20.5,"onSale":false}`), "24.50 EUR"},
		"with tax":          {"", state(`{"name":"Desk Fan","price":{"currency":"EUR","net":20.5,"gross":24.6}}`), "24.60 EUR"},
		"count of cents":    {"", state(`{"name":"Desk Fan","price":{"value":{"centAmount":2400,"currencyCode":"EUR"}}}`), "24.00 EUR"},
		"Magento's GraphQL": {"", state(`{"name":"Desk Fan","price_range":{"minimum_price":{"final_price":{"value":240,"currency":"EUR"}}}}`), "240.00 EUR"},
		"markup to be added": {"", flight(`["$","script",null,{"dangerouslySetInnerHTML":{"__html":` +
			strconv.Quote(`{"@type":"Product","name":"Desk Fan","offers":`+euros("240", "")+`}`) + `}}]`), "240.00 EUR"},
		"dollar in a stream": {"", flight(`{"name":"Desk Fan","salePrice":"$1a","price":"$$24.00"}`), "24.00 USD"},

		"scale unknown":  {"", state(`{"name":"Desk Fan","currency":"EUR","price":2400}`), "ambiguous"},
		"scale shown":    {"", state(`{"name":"Desk Fan","currency":"EUR","price":2400}`) + `<p hidden>€24.00</p>`, "24.00 EUR"},
		"no cents exist": {"", state(`{"name":"Desk Fan","currency":"JPY","price":2400}`), "2400 JPY"},

		"first variant for sale": {"", state(fanVariants), "24.00 EUR"},
		"campaign in the link":   {"?ref=mail", state(fanVariants), "24.00 EUR"},
		"linked variant":         {"?variant=3", state(fanVariants), "30.00 EUR"},
		"unknown variant":        {"?variant=9", state(fanVariants), "ambiguous"},

		"another product":    {"", state(`{"name":"Plug","price":"€3.00"}`), "no_price"},
		"name in a list":     {"", state(`{"price":"€3.00","fits":[{"name":"Desk Fan"}]}`), "no_price"},
		"name of a parent":   {"", state(`{"name":"Plug","price":"€3.00","parent":{"name":"Desk Fan"}}`), "no_price"},
		"two of one name":    {"", state(`[{"name":"Desk Fan","price":"€20.00"},{"name":"Desk Fan","price":"€24.00"}]`), "ambiguous"},
		"the link picks one": {"", state(`[{"name":"Desk Fan","slug":"red-fan","price":"€20.00"},{"name":"Desk Fan","slug":"fan","price":"€24.00"}]`), "24.00 EUR"},
		"cut short":          {"", code(`state = {"name":"Desk Fan","currency":"EUR","price":2`), "no_price"},
		"the page disagrees": {"", state(fanState) + `<p class="price">€20.00</p>`, "20.00 EUR"},
	} {
		page := shopPage(test.html)
		page.URL += test.query
		if got := Read(page); summary(got) != test.want {
			t.Errorf("%s: got %s (%s), want %s", name, summary(got), got.Cause, test.want)
		}
	}
}

func TestStockInState(t *testing.T) {
	got := Read(shopPage(state(`{"name":"Desk Fan","price":"€24.00","availabilityStatus":"OUT_OF_STOCK"}`)))
	if summary(got) != "24.00 EUR" || got.Stock != schemas.Stock_STOCK_OUT {
		t.Errorf("got %+v", got)
	}
}

func TestPackedStateCannotMultiply(t *testing.T) {
	packed := `[["Reactive",1]`
	for i := 1; i < 60; i++ {
		packed += `,[` + strconv.Itoa(i+1) + `,` + strconv.Itoa(i+1) + `]`
	}
	packed += `,"price"]`
	budget := maxStateBytes
	if unpacked, isPacked := unpackState(packed, &budget); !isPacked || len(unpacked) > 2*maxUnpackedGrowth*len(packed) {
		t.Errorf("%d bytes became %d", len(packed), len(unpacked))
	}
}

func FuzzState(f *testing.F) {
	for _, html := range stateCarriers {
		f.Add(html)
	}
	f.Add(state(fanVariants))
	f.Fuzz(func(t *testing.T, html string) {
		if got := Read(shopPage(html)); got.Offer == nil && got.Cause == "" || got.Offer != nil && got.Offer.GetPrice().Validate() != nil {
			t.Errorf("got %+v", got)
		}
	})
}

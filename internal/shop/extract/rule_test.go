package extract_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/shop/extract"
	"github.com/pricetide/pricetide/internal/shop/storerule"
	"github.com/pricetide/pricetide/internal/test/corpus/pages"
)

// markedUp is what the general reader takes for 99 USD.
const markedUp = `<script type="application/ld+json">{"@type":"Product","name":"Fan","offers":{"price":"99","priceCurrency":"USD"}}</script>`

func loadRules(t *testing.T, text string) *storerule.Set {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rules.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	set, err := storerule.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// describe spells out a page's offer or, without one, its status.
func describe(page extract.Page) string {
	result := extract.Read(page)
	offer, words := result.Offer, []string{enum.Name(result.Status)}
	if offer != nil {
		words = []string{offer.GetPrice().Decimal(), offer.GetPrice().GetCurrency(), offer.GetSeller()}
	}
	if list := offer.GetListPrice(); list != nil {
		words = append(words, "was", list.Decimal())
	}
	if result.Stock != 0 {
		words = append(words, enum.Name(result.Stock))
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func TestStoreRules(t *testing.T) {
	for name, test := range map[string]struct{ rule, body, want string }{
		"wins":          {"price: .a", markedUp + `<p class=a><s>$30</s> $19<sup>50</sup>`, "19.50 USD"},
		"falls back":    {"price: .a", markedUp, "99.00 USD"},
		"only":          {"price: .a\nonly: true", markedUp, "no_price"},
		"bot check":     {"price: .a\nonly: true", `<title>Just a moment...</title>`, "blocked"},
		"in order":      {"price: [.z, .b, .a]", `<p class=a>€1<p class=b>€0<p class=b>€2`, "2.00 EUR"},
		"locale":        {"price: .a\nlocale: nb-NO", `<html lang=sv><p class=a>1 299 kr`, "1299.00 NOK"},
		"no currency":   {"price: .a", `<p class=a>12`, "ambiguous"},
		"mark wins":     {"price: .a\ncurrency: CAD", `<p class=a>£12`, "12.00 GBP"},
		"attribute":     {"price: {css: p, attribute: data-P}\ncurrency: EUR", `<p data-p="12.500">`, "12.50 EUR"},
		"script":        {"price: {css: script, json: v.0.p, minor_units: true}\ncurrency: KWD", `<script>s = {"v":[{"p":1250}]};</script>`, "1.250 KWD"},
		"pattern":       {"price: {css: p, pattern: 'now (.*)'}", `<p>model 9 now €7`, "7.00 EUR"},
		"JSON":          {"price: {json: p}\nsold_out: {json: gone}\nin_stock: {json: ok}\ncurrency: EUR", `{"p":5,"gone":false,"ok":true}`, "5.00 EUR in"},
		"whole offer":   {"price: .a\nlist_price: .b\nseller: i\nsold_out: {css: u, pattern: out}", `<p class=a>€5<p class=b>8<p><i>Acme</i><u>out</u>`, "5.00 EUR Acme was 8.00 out"},
		"stock at most": {"sold_out: u", markedUp + `<u></u>`, "99.00 USD out"},
	} {
		rule := loadRules(t, "stores: [shop.example]\n"+test.rule).For("shop.example")
		if got := describe(extract.Page{URL: "https://shop.example/p", Body: []byte(test.body), Rule: rule}); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAWatchsSelectorNeverGuesses(t *testing.T) {
	body := []byte(markedUp + `<p class=a>$5<p class=a>$5.00<p class=b>$6<p class=c>soon<meta name=d content=7>`)
	for text, want := range map[string]string{
		".a": "5.00 USD", "[name=d]": "7.00 USD", "p": "ambiguous", ".c": "no_price", ".z": "no_price",
	} {
		selector, err := storerule.ParseSelector(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := describe(extract.Page{Body: body, Selector: selector}); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestAmazonLayouts(t *testing.T) {
	const (
		sponsored = `<div id=sp_detail><span class=a-price><span class=a-offscreen>$3.00</span></span></div>`
		core      = `<div id=corePrice_feature_div><span class="a-price a-text-price"><span class=a-offscreen>$0.50</span></span>
			<span class=a-price><span class=a-offscreen>$24.99</span><span aria-hidden=true>$24<span>99</span></span></span></div>`
		display = `<div id=corePriceDisplay_desktop_feature_div><span class="a-price priceToPay"><span class=a-offscreen>%s</span><span aria-hidden=true>` +
			`<span>$</span><span>1,024<span>.</span></span><span>99</span></span></span><span class=basisPrice><span class=a-offscreen>$1,100.00</span></span></div>`
	)
	rule := loadRules(t, "").For("amazon.ca")
	for body, want := range map[string]string{
		core + `<a id=sellerProfileTriggerId>Acme</a><input id=add-to-cart-button>`:                                   "24.99 CAD Acme in",
		strings.Replace(display, "%s", " ", 1):                                                                        "1024.99 CAD was 1100.00",
		strings.Replace(display, "%s", "$1,024.99", 1):                                                                "1024.99 CAD was 1100.00",
		`<div id=usedAccordionRow>` + strings.ReplaceAll(core, "24", "9") + `</div><div id=newAccordionRow_0>` + core: "24.99 CAD",
		`<div id=usedOnlyBuybox>` + core:                                                                              "no_price",
		`<span id=priceblock_ourprice>$10.00 - $20.00</span>`:                                                         "no_price",
		`<span id=priceblock_ourprice>$20.00</span><span id=priceblock_dealprice>$15.00</span>`:                       "15.00 CAD",
		`<div id=outOfStock>Currently unavailable.</div>`:                                                             "no_price out",
	} {
		if got := describe(extract.Page{URL: "https://www.amazon.ca/dp/B000000000", Body: []byte(sponsored + body), Rule: rule}); got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}

func TestShippedRulesOnRealPages(t *testing.T) {
	rules, ruled := loadRules(t, ""), 0
	for _, labelled := range pages.Load(t) {
		page := extract.Page{URL: labelled.URL, ContentType: pages.ContentType, Body: labelled.HTML, Rule: rules.ForURL(labelled.URL)}
		if page.Rule == nil {
			continue
		}
		ruled++
		result, price := extract.Read(page), ""
		if result.Offer != nil {
			price = result.Offer.GetPrice().Decimal()
		}
		// The labels take "new and used from" for a price, which the rule refuses.
		isRefused := price == "" && strings.Contains(string(page.Body), `id="olp-upd-new-used"`) && strings.Contains(string(page.Body), `id="unqualifiedBuyBox"`)
		if !isRefused && !new(pages.Score).Add(labelled, price) {
			t.Errorf("%s: got %q, want %v", page.URL, price, labelled.Prices)
		}
	}
	if ruled == 0 {
		t.Error("no page has a rule")
	}
}

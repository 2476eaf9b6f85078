package extract

import (
	"strings"
	"testing"
)

func plan(inner string) string { return `<div class="plan">` + inner + `</div>` }

func priceTag(amount string) string { return `<p class="price">` + amount + `</p>` }

// thrice returns a price in three kinds of markup, as a shop's plug-ins do.
func thrice(amount string) string {
	return fan(euros(amount, "")) + ogEuros(amount) + item("Offer", `<meta itemprop="price" content="`+amount+`">`)
}

var subscriptionPlans = plan(`<h4>Subscribe &amp; Save</h4><ul><li>Cancel any time<li>Free gift</ul>`+priceTag(`<s>€24.00</s> €20.40`)) +
	plan(`<h4>One-time purchase</h4>`+priceTag("€24.00"))

// termsCases each ask 24 for one piece, bought once by anyone, with tax.
var termsCases = map[string]string{
	"subscription first":        subscriptionPlans,
	"subscription in headline":  priceTag(`<s>€24.00</s> <b>€20.40</b>`) + subscriptionPlans,
	"subscription in markup":    thrice("20.40") + subscriptionPlans,
	"subscription among offers": fan(`[` + euros("20.40", `,"name":"Subscribe and save"`) + `,` + euros("24", `,"name":"One-time"`) + `]`),
	"terms under the price":     plan(priceTag("€20.40")+`<p>Delivered every 4 weeks</p>`) + plan(priceTag("€24.00")+`<p>No commitment</p>`),
	"terms in German":           plan(priceTag("20,40 €")+`<p>im Spar-Abo</p>`) + plan(priceTag("24,00 €")+`<p>Einmalige Lieferung</p>`),
	"terms by name only":        `<div class="option-subscription"><p>Save 15%</p>` + priceTag("€20.40") + `</div><div class="option-onetime">` + priceTag("€24.00") + `</div>`,
	"radio buttons":             `<label><input type="radio">Autoship <span class="price">€20.40</span></label><label><input type="radio">Buy once <span class="price">€24.00</span></label>`,
	"one-time in a widget":      `<div class="subscription-widget"><div class="subscription-option"><span>One-time</span><span class="subscription-price">€24.00</span></div>` + plan(`<span>Subscribe</span>`+priceTag("€20.40")) + `</div>`,
	"subscription is mentioned": plan(priceTag("€24.00")+`<p>Subscribe and save 10%</p>`) + `<div><p>Spare blades</p><p>€29.00</p></div>`,

	"multi-buy in a box":         plan(priceTag("€19.00")+`<p>When you buy 3</p>`) + plan(priceTag("€24.00")+`<p>Single</p>`),
	"multi-buy as a note":        priceTag("€19.00") + `<p>each when you buy 2 or more</p>` + priceTag("€24.00"),
	"multi-buy in markup":        thrice("19") + plan(priceTag("19,00 €")+`<p>ab 3 Stück</p>`) + plan(priceTag("24,00 €")+`<p>ab 1 Stück</p>`),
	"multi-buy in Polish":        plan(priceTag("19,00 €")+`<p>przy zakupie 2 szt.</p>`) + plan(priceTag("24,00 €")),
	"multi-buy in Spanish":       `<p>Comprando 2, la unidad sale a <b class="price">19,00 €</b></p>` + priceTag("24,00 €"),
	"tiers, the lowest first":    `<ul><li><b class="price">€19.00</b><p>10+</p><li><b class="price">€22.00</b><p>5+</p><li><b class="price">€24.00</b><p>1+</p></ul>`,
	"free piece is mentioned":    priceTag("€24.00") + `<p>Buy 2, get 1 free</p><div><p>Stand</p><p>€29.00</p></div>`,
	"multi-buy is advertised":    plan(priceTag("€24.00")+`<p>Buy 2, save 10%</p>`) + plan(`<p>With a stand</p>`+priceTag("€34.00")),
	"free returns":               `<p class="price"><span>Free</span> <span>returns</span></p>` + priceTag("€24.00"),
	"choice of bundles":          `<div><h3>Choose your bundle</h3>` + priceTag("€24.00") + buyButton + `</div>`,
	"form named for its options": `<div class="variants"><p>€24.00</p>` + buyButton + `</div>`,
	"only an extra is shown":     thrice("24") + `<div><a href="/blade">Spare blade</a>` + priceTag("€12.00") + `</div>`,
	"member in a box":            plan(priceTag("€19.00")+`<p>Only for members</p>`) + plan(priceTag("€24.00")),

	"tax in boxes":                   `<div>` + priceTag("€20.00") + `<p>per piece</p><p>excl. VAT</p></div><div>` + priceTag("€24.00") + `<p>per piece</p><p>incl. VAT</p></div>`,
	"markup without tax":             thrice("20") + `<p><b>€24.00</b></p>`,
	"both shown, markup without tax": thrice("20") + priceTag("€20.00 ex VAT") + priceTag("€24.00 inc VAT"),
	"text without tax":               thrice("24") + priceTag("€20.00 ex VAT"),

	"stale markup":                    thrice("29") + priceTag("€24.00"),
	"markup is shown out of the way":  thrice("29") + priceTag("€24.00") + buyButton + strings.Repeat(`<p>Quiet.</p>`, 40) + `<p hidden class="price">€29.00</p>`,
	"markup has list price":           thrice("29") + priceTag("<s>€29.00</s> €24.00"),
	"markup not converted":            thrice("99.50") + priceTag("€24.00") + `<ul><li>AED <span class="amount">99.50 AED</span></ul>`,
	"markup names the wrong currency": fan(`{"price":24,"priceCurrency":"USD"}`) + meta("og:price:amount", "24") + meta("og:price:currency", "USD") + priceTag("€24.00"),

	"price per meal":     priceTag("From €2.40 per meal") + fan(euros("24", "")),
	"price of an option": `<p>Engraved <span class="price">+€5.00</span></p><p>€24.00</p>`,
	"split percent":      `<p class="price"><span>40</span><span>%</span></p><p>€24.00</p>`,
	"usual variant":      fan(`[` + euros("60", "") + strings.Repeat(`,`+euros("24", ""), 3) + `]`),
	"variant in Shopify's event": code(`var meta = {"product":{"variants":[{"id":1,"price":3000},{"id":2,"price":2400}]}};`) +
		code(`lib.track("Viewed Product",{"currency":"EUR","variantId":2,"price":"24.00"});`),
}

func TestThePriceIsForOnePieceBoughtOnce(t *testing.T) {
	for name, html := range termsCases {
		page := shopPage(html + buyButton)
		page.Explain = true
		if got := Read(page); summary(got) != "24.00 EUR" {
			t.Errorf("%s: got %s: %+v", name, summary(got), got.Candidates)
		}
	}
}

func TestAmountsThatAreNotThePriceGiveNone(t *testing.T) {
	for name, html := range map[string]string{
		"threshold in bold":  `<p>Ships free with <b>$40</b> orders</p>`,
		"amount in prose":    `<p>Our readers spent about <b>$40</b> on cooling last summer</p>`,
		"only an extra":      `<label><input type="checkbox">Spare blades <span class="price">€10.00</span></label>`,
		"only a bundle":      `<div><h2>Desk Fan and Stand Bundle</h2>` + priceTag("€39.00") + buyButton + `</div>`,
		"only for education": `<p><span>From $20</span> with education savings</p>`,
	} {
		if got := Read(shopPage(html + buyButton)); summary(got) != "no_price" {
			t.Errorf("%s: got %s", name, summary(got))
		}
	}
}

func TestAFreeProductDoesNotGetAnotherPrice(t *testing.T) {
	zero, extra := fan(euros(`"0.00"`, "")), `<div><h3>Gold Blades</h3>`+priceTag("€4.99")+buyButton+`</div>`
	for name, test := range map[string]struct{ html, want string }{
		"in text and markup":   {zero + priceTag("Free To Play") + extra, "no_price"},
		"in text alone":        {priceTag("Kostenlos") + extra, "no_price"},
		"not named as a price": {zero + `<p>Free</p>` + extra, "no_price"},
		"after a bundle":       {zero + extra + priceTag("Free"), "no_price"},
		"zero is shown":        {zero + priceTag("€0.00") + extra, "no_price"},

		"zero for unknown": {zero + priceTag("€24.00") + buyButton, "24.00 EUR"},
		"free delivery":    {zero + `<p><span>Delivery:</span> <span class="price">Free</span></p>` + priceTag("€24.00") + buyButton, "24.00 EUR"},
		"free gift":        {priceTag("€24.00") + `<div><p>Cleaning cloth</p>` + priceTag("Free") + `</div>`, "24.00 EUR"},
		"free demo":        {fan(euros("24", "")) + priceTag("Free") + priceTag("€24.00"), "24.00 EUR"},
	} {
		if got := Read(shopPage(test.html)); summary(got) != test.want {
			t.Errorf("%s: got %s (%s), want %s", name, summary(got), got.Cause, test.want)
		}
	}
}

func TestOtherModelsAreNotTheProduct(t *testing.T) {
	model := func(name, amount string) string {
		return `<div class="model"><div>` + priceTag(amount) + `<h3>` + name + `</h3></div><p>Three speeds</p></div>`
	}
	story := strings.Repeat(`<p>Quiet.</p>`, 60)
	for name, test := range map[string]struct{ before, after, want string }{
		"comparison":           {"", story + `<div>` + model("Breeze Mini", "€19") + model("Breeze Pro", "€24") + `</div>`, "24.00 EUR"},
		"comparison of others": {"", story + `<div>` + model("Gale", "€19") + model("Storm", "€39") + `</div>`, "no_price"},
		"named in a sentence":  {"", `<p>Breeze Pro starts at €24</p>` + story + `<div>` + model("Gale", "€19") + model("Storm", "€39") + `</div>`, "24.00 EUR"},
		"bar":                  {`<nav><b>Breeze Pro</b><a href="/specs">Specs</a><p>From €24 before trade-in</p><a href="/buy">Buy now</a></nav>`, story, "24.00 EUR"},
		"name repeated":        {"", story + story + `<div><b>Breeze Pro</b><p>€24</p></div>`, "24.00 EUR"},
		"bar of another":       {`<nav><b>Gale</b><a href="/specs">Specs</a><p>From €19</p><a href="/buy">Buy now</a></nav>`, story, "no_price"},
	} {
		body := `<title>Breeze Pro</title>` + test.before + `<main><h1>Breeze Pro</h1>` + test.after + `</main>`
		if got := Read(Page{URL: fanLink, ContentType: utf8HTML, Body: []byte(body), Explain: true}); summary(got) != test.want {
			t.Errorf("%s: got %s, want %s: %+v", name, summary(got), test.want, got.Candidates)
		}
	}
}

func TestTheFirstEditionIsTheProduct(t *testing.T) {
	edition := func(name, amount string) string {
		return `<div class="edition"><h2 class="title">Buy Rally 5 - ` + name + ` Edition</h2>` + priceTag(amount) + buyButton + `</div>`
	}
	body := `<title>Rally 5 | Shop</title>` + edition("Standard", "€24") + edition("Gold", "€39")
	if got := summary(Read(Page{URL: fanLink, Body: []byte(body)})); got != "24.00 EUR" {
		t.Errorf("got %s", got)
	}
}

package extract

import (
	"strings"
	"testing"
)

var (
	menu     = `<div id="top"><ul>` + strings.Repeat(`<li><a href="/c">Category</a></li>`, 40) + `</ul></div>`
	features = `<ul>` + strings.Repeat(`<li>A feature of it</li>`, 60) + `</ul>`
)

// structureCases are the bodies of pages called "Desk Fan | Shop".
var structureCases = map[string]struct{ html, want string }{
	"logo is the heading":       {`<h1><a href="/">Shop</a></h1>` + menu + `<div class="name">Desk Fan</div><p>€24.00</p>` + buyButton, "24.00 EUR"},
	"no title in the text":      {menu + `<img src="fan.png"><p class="price">€24.00</p>` + buyButton, "24.00 EUR"},
	"price after long features": {`<h1>Desk Fan</h1>` + features + `<p>€24.00</p>` + buyButton, "24.00 EUR"},
	"price far below":           {`<h1>Desk Fan</h1>` + strings.Repeat(features, 6) + `<p class="price">€24.00</p>` + buyButton, "24.00 EUR"},
	"price above the title":     {menu + `<div><p class="price">€24.00</p>` + buyButton + `</div><h1>Desk Fan</h1>` + features, "24.00 EUR"},
	"price in the heading":      {`<h1>Desk Fan <span class="price">€24.00</span></h1>`, "24.00 EUR"},
	"price is a heading":        {`<h1>Desk Fan</h1><h1>€24.00</h1>`, "24.00 EUR"},
	"title twice":               {`<div class="mobile"><h1>Desk Fan</h1></div>` + features + `<div><h1>Desk Fan</h1><p>€24.00</p></div>`, "24.00 EUR"},
	"class of a discount":       {`<h1>Desk Fan</h1><p class="price with-saving"><b>€24.00</b></p>` + buyButton, "24.00 EUR"},
	"class of no reduction":     {fan(euros("24", "")) + `<h1>Desk Fan</h1><p class="price not-striked">€24.00</p><p>Gift box €9.00</p>`, "24.00 EUR"},
	"hidden until a script":     {`<h1>Desk Fan</h1><div style="display:none"><p class="price">€24.00</p></div>` + buyButton, "24.00 EUR"},
	"buy box called a footer":   {`<h1>Desk Fan</h1><div class="card-footer"><p class="price">€24.00</p>` + buyButton + `</div>`, "24.00 EUR"},
	"shadow tree":               {`<h1>Desk Fan</h1><x-price><template shadowrootmode="open"><b class="price">€24.00</b></template></x-price>`, "24.00 EUR"},
	"rows of variants": {`<h1>Desk Fan</h1><table><tr><td>Small<td class="price">€24.00<td>` + buyButton +
		`<tr><td>Large<td class="price">€32.00<td>` + buyButton + `</table>`, "24.00 EUR"},
	"code in the label":                {`<h1>Desk Fan</h1><p>Price in EUR: 24.00</p>`, "24.00 EUR"},
	"superscript characters":           {`<h1>Desk Fan</h1><p class="price">€24⁹⁹</p>`, "24.99 EUR"},
	"one digit of cents":               {`<h1>Desk Fan</h1><p class="price">€24.5</p>`, "24.50 EUR"},
	"markup with three places":         {fan(euros(`"24,000"`, "")) + `<h1>Desk Fan</h1><p>24,00 €</p>`, "24.00 EUR"},
	"call for a price":                 {`<h1>Desk Fan</h1><p class="price">Call for price</p><p>Free shipping on orders over €50</p><p>Tel. 0800 123 456</p>`, "no_price"},
	"price of zero":                    {fan(euros("0", "")) + `<h1>Desk Fan</h1><p class="price">€0.00</p>` + card("plug", "€5") + card("cord", "€8"), "no_price"},
	"voucher for a newsletter":         {`<h1>Desk Fan</h1><p>Sign up and get <b>€10</b></p><p>Price on request</p>`, "no_price"},
	"rates of exchange":                {`<div class="currency-rates"><b>€4.56</b></div><h1>Desk Fan</h1><p>Price on request</p>`, "no_price"},
	"list price alone, no sale":        {`<h1>Desk Fan</h1><p>RRP: <del>€30.00</del></p><p>Add to cart to see our price</p>`, "no_price"},
	"a category":                       {`<h1>Fans</h1>` + card("a", "€5") + card("b", "€8") + card("c", "€9"), "no_price"},
	"repeated as a total":              {`<h1>Desk Fan</h1><p class="price">€24.00</p><p>Quantity 1</p><p>Total: <b class="total-price">€24.00</b></p>`, "24.00 EUR"},
	"a cheaper offer that is sold out": {fan(`[`+euros("24", `,"availability":"InStock"`)+`,`+euros("19", `,"availability":"OutOfStock"`)+`]`) + `<h1>Desk Fan</h1>`, "ambiguous"},
	"one price in several currencies":  {fan(`[{"price":28,"priceCurrency":"USD"},`+euros("24", "")+`]`) + `<h1>Desk Fan</h1><p>€24.00</p>`, "24.00 EUR"},
}

func TestPageStructures(t *testing.T) {
	for name, test := range structureCases {
		got := Read(Page{URL: fanLink, ContentType: utf8HTML, Body: []byte(`<title>Desk Fan | Shop</title>` + test.html), Explain: true})
		if summary(got) != test.want {
			t.Errorf("%s: got %s, want %s: %+v", name, summary(got), test.want, got.Candidates)
		}
	}
}

func TestARedirectToTheFrontPageIsGone(t *testing.T) {
	for _, test := range []struct{ requested, url, want string }{
		{fanLink, "https://www.shop.example/", "gone"},
		{fanLink, "https://shop.example/en-GB/", "gone"},
		{fanLink, "https://shop.example/?p=12", "24.00 EUR"},
		{fanLink, "https://shop.example/desk-fan", "24.00 EUR"},
		{"http://shop.example/", "https://shop.example/de/", "24.00 EUR"},
		{"https://short.example/x1", "https://shop.example/", "24.00 EUR"},
	} {
		if got := summary(Read(Page{Requested: test.requested, URL: test.url, Body: []byte(fan(euros("24", "")))})); got != test.want {
			t.Errorf("%s to %s: got %s, want %s", test.requested, test.url, got, test.want)
		}
	}
}

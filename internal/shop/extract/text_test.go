package extract

import (
	"strings"
	"testing"

	"github.com/pricetide/pricetide/schemas"
)

const buyButton = `<button>Add to cart</button>`

func shopPage(body string) Page {
	return Page{URL: fanLink, Body: []byte(`<meta charset="utf-8"><title>Desk Fan | Shop</title>
		<header><a href="/cart">Cart <span class="price">€7.00</span></a> Free shipping over €50</header><main><h1>Desk Fan</h1>` + body + `</main>`)}
}

func card(name, price string) string {
	return `<div class="c"><a href="/` + name + `"><img src="a.jpg">` + name + `</a><span class="price">` + price + `</span>` + buyButton + `</div>`
}

var visibleCases = map[string]struct{ html, want string }{
	"plain":                 {`<p>€19.99</p>`, "19.99 EUR"},
	"superscript cents":     {`<div class="price"><sup>$</sup>19<sup>99</sup></div>`, "19.99 USD"},
	"cents in blocks":       {`<div class="price"><div>1.299</div><div>95</div><div>€</div></div>`, "1299.95 EUR"},
	"cents after the point": {`<p><span>£</span><span>1,049<span>.</span></span><span>50</span></p>`, "1049.50 GBP"},
	"cents with the point":  {`<p><b>R$ 89</b><small>,90</small></p>`, "89.90 BRL"},
	"cents after the euro":  {`<p class="prix">24<sup>€99</sup></p>`, "24.99 EUR"},
	"euro between elements": {`<p class="prix"><b>24</b><i>€</i><i>99</i></p>`, "24.99 EUR"},
	"dash for cents":        {`<p class="price"><b>249</b><sup>,-</sup> <i>Kč</i></p>`, "249.00 CZK"},
	"split thousands":       {`<p class="price"><span>12</span> <span>990</span> <span>₽</span></p>`, "12990.00 RUB"},
	"split by comments":     {`<p>$<!-- -->45<!-- -->.<!-- -->00</p>`, "45.00 USD"},
	"read aloud and drawn":  {`<p class="price"><span class="sr-only">$19.99</span><span aria-hidden="true"><i>$</i><i>19</i><i>99</i></span></p>`, "19.99 USD"},
	"country before dollar": {`<p class="price">AU $35.00</p>`, "35.00 AUD"},
	"bare number":           {`<p class="product-price">34,95</p>`, "34.95 EUR"},
	"held for a script":     {`<p data-price="34.95"></p>` + buyButton, "34.95 EUR"},
	"count before price":    {`<p>Pack of 2 $20.00</p>`, "20.00 USD"},
	"count after price":     {`<div><p class="price">$20</p><p><span>12</span> reviews</p></div>`, "20.00 USD"},
	"rating before price":   {`<div><span>4.5</span><span>(12)</span><span>$</span><span>20</span></div>`, "20.00 USD"},

	"was and now":            {`<p>Was £30.00 Now £24.00</p>`, "24.00 GBP"},
	"struck by style":        {`<p><span style="text-decoration: line-through">€30</span> <span>€24</span></p>`, "24.00 EUR"},
	"struck by a sheet":      {`<style>.x1{text-decoration:line-through}</style>` + fan(euros("30", "")) + `<p><span class="x1">€30</span><span>€24</span></p>`, "24.00 EUR"},
	"old by class":           {fan(euros("30", "")) + `<p class="oldPrice">€30</p><p class="price">€24</p>`, "24.00 EUR"},
	"only the sale is named": {fan(euros("30", "")) + `<p><span class="price">€30</span> <span class="sale-price">€24</span></p>`, "24.00 EUR"},
	"two with no labels":     {`<p class="price"><span>€30</span> <span>€24</span></p>`, "24.00 EUR"},
	"regular and alone":      {`<p class="regular-price">Regular price <span class="price">€30</span></p>`, "30.00 EUR"},
	"in a table":             {`<table><tr><td>List Price:<td>$40.00<tr><td>Price:<td>$31.00<tr><td>You Save:<td>$9.00 (22%)</table>`, "31.00 USD"},
	"saving first":           {`<p class="price">Save €6</p><p class="price">€24</p>`, "24.00 EUR"},
	"amount off":             {`<p class="price">$5 off</p><p class="price">$24</p>`, "24.00 USD"},
	"minus":                  {`<p><b>-6,00 €</b></p><p class="price">24,00 €</p>`, "24.00 EUR"},
	"badge before":           {`<p><span>Save 20%</span><span class="price">€24</span></p>`, "24.00 EUR"},
	"percent after":          {`<p><span class="price">€24</span><span>20% off</span></p>`, "24.00 EUR"},
	"badge after":            {`<p><span class="price">€24</span> <span>Save</span> <span>€6</span></p>`, "24.00 EUR"},
	"free shipping before":   {`<p><span>Free shipping</span> <span class="price">€24</span></p>`, "24.00 EUR"},
	"free shipping after":    {`<p><span class="price">€24</span> <span>Shipping calculated at checkout</span></p>`, "24.00 EUR"},
	"lowest of 30 days":      {`<p class="price">89,00 zł</p><p class="price">Najniższa cena z 30 dni przed obniżką: 79,00 zł</p>`, "89.00 PLN"},

	"member first":       {`<p class="price">Member price: €18</p><p class="price">Regular price: €24</p>`, "24.00 EUR"},
	"member in markup":   {fan(euros("18", "")) + `<p><b class="price">€18</b> with Clubcard</p><p class="price">€24</p>`, "24.00 EUR"},
	"non-member":         {`<dl><dt>Members</dt><dd>€18</dd><dt>Non-members</dt><dd>€24</dd></dl>`, "24.00 EUR"},
	"subscription":       {`<div><p>Subscribe and save</p><p class="price">$18</p></div><div><p>One-time purchase</p><p class="price">$20</p></div>`, "20.00 USD"},
	"monthly":            {`<p class="price"><b>$25</b>/mo</p><p class="price">$600</p>`, "600.00 USD"},
	"four payments":      {`<p>4 interest-free payments of <b class="price">$25.00</b></p><p>$100.00</p>`, "100.00 USD"},
	"times":              {`<p class="price">10x de <b>R$ 50,00</b></p><p class="price">R$ 500,00</p>`, "500.00 BRL"},
	"split times":        {`<p class="price"><b>3x</b> <b>50,00 €</b></p><p class="price">150,00 €</p>`, "150.00 EUR"},
	"per hundred grams":  {`<p class="price">1,20 € / 100 g</p><p class="price">3,00 €</p>`, "3.00 EUR"},
	"a litre equals":     {`<p class="price">1 l = 2,00 €</p><p class="price">3,00 €</p>`, "3.00 EUR"},
	"each":               {`<p class="unit-price">€3.00 each</p>`, "3.00 EUR"},
	"without tax first":  {`<p><span class="price">£100.00</span> ex VAT <span class="price">£120.00</span> inc VAT</p>`, "120.00 GBP"},
	"without tax after":  {`<h2>$122.00</h2><p>Ex Tax: $100.00</p>`, "122.00 USD"},
	"markup without tax": {fan(euros("100", "")) + `<p class="price">119,00 € inkl. MwSt. zzgl. Versand</p>` + buyButton, "119.00 EUR"},
	"shipping":           {`<p>Delivery: <b class="price">€4.95</b></p><p>€24.00</p>`, "24.00 EUR"},
	"used":               {`<p>Used from <b class="price">€12</b></p><p>€24</p>`, "24.00 EUR"},
	"range":              {`<p class="price"><span>€10</span> – <span>€20</span></p>`, "10.00 EUR"},

	"accessory first":       {`<div class="accessories"><p class="price">€5</p></div><p class="price">€24</p>`, "24.00 EUR"},
	"only cards":            {card("plug", "€5") + card("cord", "€8"), "no_price"},
	"boxes with icons":      {`<div><img src="i.png">Price: €24 <a href="/terms">Terms</a></div><div><img src="v.png">Shipping: €4 <a href="/post">More</a></div>`, "24.00 EUR"},
	"cards and markup":      {fan(euros("24", "")) + card("plug", "€19") + card("cord", "€28"), "24.00 EUR"},
	"only under a heading":  {`<div><h2>You may also like</h2><p class="price">€5</p></div>`, "no_price"},
	"after a bare heading":  {`<h2>Related products</h2><p>Plug</p><p class="price">€5</p>`, "no_price"},
	"only in prose":         {`<p>Readers tell us that a fan like this costs about €20 to run for a whole summer.</p>`, "no_price"},
	"hidden variant":        {`<p class="price" hidden>€19</p><p class="price">€24</p>`, "24.00 EUR"},
	"shown on wide screens": {`<p class="price hidden md:block">€24</p><p class="price d-none">€19</p>`, "24.00 EUR"},
	"markup in hundredths":  {fan(euros("2400", "")) + `<p class="price">€24.00</p>`, "24.00 EUR"},
	"text picks the offer":  {sizes + `<p class="price">€20</p>`, "20.00 EUR"},
	"mark ends the label":   {`<p>Price: $<b>99</b></p>`, "99.00 USD"},
	"mark opens the rest":   {`<p><b>99</b> zł brutto</p>`, "99.00 PLN"},
	"struck with cents":     {`<p class="price"><del>$30<sup>99</sup></del> $24<sup>50</sup></p>`, "24.50 USD"},
	"brand before":          {`<div><h3>Under Armour</h3><p>Under Armour <b>€24</b></p></div>`, "24.00 EUR"},
	"threshold":             {`<p>Gifts under <b>€50</b></p>`, "no_price"},
	"model number":          {`<p>R50</p>`, "no_price"},
}

// themeCases have the shapes that common shop software gives a price of 24, without its markup.
var themeCases = map[string]string{
	"both states in the page": `<div class="price price--large price--on-sale"><div class="price__regular"><span class="visually-hidden">Regular price</span>
		<span class="price-item price-item--regular">€24,00 EUR</span></div><div class="price__sale"><span class="visually-hidden">Regular price</span>
		<span><s class="price-item price-item--regular">€30,00 EUR</s></span><span class="visually-hidden">Sale price</span>
		<span class="price-item price-item--sale">€24,00 EUR</span></div><small class="unit-price caption hidden"><span>Unit price</span><span>/</span></small></div>`,
	"unit caption after": `<dl class="price"><div class="price__regular"><dt><span>Regular price</span></dt><dd><span class="price-item">€24.00</span></dd></div>
		<div class="price__unit"><dt><span>Unit price</span></dt><dd><span></span><span>/</span><span>per</span></dd></div></dl>`,
	"prices read aloud": `<p class="price"><del><span class="amount"><bdi>30,00&nbsp;<span>€</span></bdi></span></del><span class="screen-reader-text">Original price was: 30,00&nbsp;€.</span>
		<ins><span class="amount"><bdi>24,00&nbsp;<span>€</span></bdi></span></ins><span class="screen-reader-text">Current price is: 24,00&nbsp;€.</span></p>`,
	"special and tiers": `<div class="product-info-price"><span class="special-price"><span class="price-label">Special Price</span><span class="price">€24.00</span></span>
		<span class="old-price"><span class="price-label">Regular Price</span><span class="price">€30.00</span></span></div>
		<ul class="prices-tier"><li>Buy 5 for <span class="price">€22.00</span> each and <b>save 8%</b></li></ul>`,
	"discount wrapper": `<div class="product-prices"><div class="product-discount"><span class="regular-price">30,00 €</span></div><div class="product-price h5 has-discount">
		<div class="current-price"><span>24,00 €</span><span class="discount discount-amount">Économisez 6,00 €</span></div></div><p>Dont 0,50 € d'éco-participation</p></div>`,
	"empty labels": `<div class="productView-price"><div class="price-section rrp-price--withoutTax" style="display:none">MSRP: <span class="price price--rrp"></span></div>
		<div class="price-section non-sale-price--withoutTax" style="display: none;">Was: <span class="price"></span></div><div class="price-section"><span class="price-label"></span>
		<span class="price-now-label" style="display: none;">Now:</span><span class="price price--withoutTax">€24.00</span></div></div>`,
	"list of prices": `<ul><li>Product Code: 12</li><li>Reward Points: 400</li><li>Availability: In Stock</li></ul>
		<ul><li><h2>€24.00</h2></li><li>Ex Tax: €20.00</li><li>Price in reward points: 200</li><li>10 or more €22.00</li></ul>`,
	"star and content": `<div class="product--price price--default"><span class="price--content">24,00&nbsp;€ *</span></div>
		<div class="product--price price--unit"><span>Inhalt:</span> 0.75 Liter (32,00&nbsp;€ * / 1 Liter)</div><p>inkl. MwSt. <a href="/v">zzgl. Versandkosten</a></p>`,
	"reduced from to": `<div class="price"><span class="strike-through list"><span class="value"><span class="sr-only">Price reduced from</span> €30.00 <span class="sr-only">to</span></span></span>
		<span class="sales"><span class="value">€24.00</span></span></div>`,
	"utility classes":    `<div class="flex gap-2"><p class="text-sm line-through">€30</p><p class="text-3xl font-bold">€24</p></div><p class="text-xs">or 3 x €8</p>`,
	"price on a button":  `<p>Quiet and small.</p><button>Add to cart - €24.00</button>`,
	"table of delivery":  `<p><span>€24.00</span></p><div><h4>Delivery</h4><table><tr><td>Standard<td>€4.95<tr><td>Express<td>€9.95</table></div>`,
	"paid options":       `<p>€24.00</p><select><option>Plain<option>Engraved (+€5.00)</select><label><input type="checkbox">Gift box €3.00</label>`,
	"title in a header":  `<header><p class="price">€24.00</p></header>`,
	"only a saving word": `<p>Free delivery over €50</p><p class="price">€24.00</p><p>Earn 24 points</p>`,
	"price in a link":    `<a href="/cart/add/1"><span class="price">€24.00</span></a>`,
}

func TestCommonThemes(t *testing.T) {
	for name, html := range themeCases {
		page := shopPage(html + buyButton)
		page.Explain = true
		if got := Read(page); summary(got) != "24.00 EUR" {
			t.Errorf("%s: got %s: %+v", name, summary(got), got.Candidates)
		}
	}
}

func TestVisiblePrice(t *testing.T) {
	for name, test := range visibleCases {
		page := shopPage(test.html)
		page.Explain = true
		if got := Read(page); summary(got) != test.want {
			t.Errorf("%s: got %s, want %s: %+v", name, summary(got), test.want, got.Candidates)
		}
	}
}

func TestTextOfTheDefaultVariantDoesNotPriceAnother(t *testing.T) {
	for html, want := range map[string]string{
		sizes + `<p class="price">€10</p>`:            "20.00 EUR",
		sizes + `<p class="price"><s>€20</s> €16</p>`: "16.00 EUR",
		`<p class="price">€10 – €20</p>`:              "ambiguous",
	} {
		page := shopPage(html)
		page.URL += "?variant=2"
		if got := summary(Read(page)); got != want {
			t.Errorf("%s: got %s, want %s", html, got, want)
		}
	}
}

func TestVisibleStock(t *testing.T) {
	const in, out, unknown = schemas.Stock_STOCK_IN, schemas.Stock_STOCK_OUT, schemas.Stock_STOCK_UNSPECIFIED
	marked := fan(euros("24", `,"availability":"InStock"`))
	for html, want := range map[string]schemas.Stock{
		``:                                      unknown,
		buyButton:                               in,
		`<button disabled>Add to cart</button>`: unknown,
		`<p>Nicht auf Lager</p>`:                out,
		`<p class="text-size-m">Sold out</p>`:   out,
		`<p>在庫切れ</p>`:                           out,
		`<p>Нет в наличии</p>`:                  out,
		`<p style="display:none">Sold out</p>`:  unknown,
		`<style>.b{display:none}</style><p class="b">Sold out</p>`:  unknown,
		`<select><option>L, sold out</option></select>` + buyButton: in,
		marked + `<button disabled>Épuisé</button>`:                 out,
		marked + `<p>Gift wrap is not available</p>`:                in,
		`<p>Sold out</p>` + card("plug", "€5") + card("cord", "€8"): out,
	} {
		if got := Read(shopPage(`<p class="price">€24</p>` + html)).Stock; got != want {
			t.Errorf("%s: got %v, want %v", html, got, want)
		}
	}
}

func TestVisibleOfferAndItsExplanation(t *testing.T) {
	page := shopPage(`<p><del>€30</del> <b class="price">€24</b></p><p>€20 with coupon</p><p>Sold by <a href="/s">Outlet</a></p>`)
	page.Explain = true
	got := Read(page)
	if o := got.Offer; o.GetListPrice().GetMinor() != 3000 || o.GetCouponPrice().GetMinor() != 2000 || o.GetSeller() != "Outlet" || got.Origin != Visible {
		t.Errorf("got %+v", got)
	}
	why := map[string]string{}
	for _, c := range got.Candidates {
		if why[c.Price] = c.Why; c.Chosen != (c.Price == "24.00 EUR") {
			t.Errorf("got %+v", c)
		}
	}
	if !strings.Contains(why["24.00 EUR"], "near the title") || why["30.00 EUR"] != "is struck through" {
		t.Errorf("got %v", why)
	}
}

func TestLegacyEncodings(t *testing.T) {
	for label, test := range map[string]struct{ text, want string }{
		"windows-1251": {"Цена: 1 290 руб.", "1290.00 RUB"},
		"iso-8859-2":   {"Cena: 49,90 zł", "49.90 PLN"},
		"iso-8859-15":  {"Prix : 12,50 €", "12.50 EUR"},
		"euc-kr":       {"판매가 12,000원", "12000 KRW"},
	} {
		body := encode(t, `<meta charset="`+label+`"><h1>Fan</h1><p>`+test.text+`</p>`, label)
		if got := summary(Read(Page{URL: fanLink, Body: body})); got != test.want {
			t.Errorf("%s: got %s, want %s", label, got, test.want)
		}
	}
}

func TestEveryPhraseCanMatch(t *testing.T) {
	for _, l := range []*lexicon{textCues, nameCues} {
		for _, phrases := range l {
			for _, p := range phrases {
				if p.cue == 0 || strings.TrimSpace(words(p.text)) != strings.TrimSpace(p.text) {
					t.Errorf("%q has no meaning, or is not in plain lower-case words", p.text)
				}
			}
		}
	}
}

func FuzzVisible(f *testing.F) {
	for _, test := range visibleCases {
		f.Add(test.html)
	}
	f.Fuzz(func(t *testing.T, html string) {
		page := shopPage(html)
		page.Explain = true
		if got := Read(page); got.Offer == nil && got.Cause == "" || got.Offer != nil && got.Offer.GetPrice().Validate() != nil {
			t.Errorf("got %+v", got)
		}
	})
}

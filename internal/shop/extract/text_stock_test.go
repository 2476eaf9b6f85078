package extract

import (
	"strings"
	"testing"

	"github.com/pricetide/pricetide/schemas"
)

func TestSoldOutIsReadWithOrWithoutAPrice(t *testing.T) {
	for _, notice := range []string{
		"Back soon", "Back in stock soon", "Coming soon", "Get notified when this product is in stock", "This listing was ended by the seller",
		"Bald wieder verfügbar", "Victime de son succès", "Producto sin existencias", "Torna presto", "Binnenkort weer leverbaar",
		"Tillfälligt slut", "Tilapäisesti loppu", "Chwilowy brak towaru", "Zboží není dostupné", "Nincs készleten", "Stokta bulunmamaktadır",
		"Товар закончился", "Εκτός αποθέματος", "入荷待ち", "暂时无货", "สินค้าหมด",
	} {
		for _, price := range []string{"", priceTag("€24")} {
			if got := Read(shopPage(price + `<p>` + notice + `</p>`)).Stock; got != schemas.Stock_STOCK_OUT {
				t.Errorf("%s%s: got %v", price, notice, got)
			}
		}
	}
}

func TestSoldOutPagesWithoutAPrice(t *testing.T) {
	for name, body := range map[string]string{
		"markup is a placeholder": `<h1>Desk Fan</h1><p>This product is no longer available.</p>` + fan(euros("0", `,"availability":"InStock"`)),
		"only a badge":            `<h1>Desk Fan</h1><span class="badge">Sold out</span>`,
		"in the title":            `<h1>Desk Fan (sold out)</h1>`,
		"no title":                `<p>Sorry, this item is sold out.</p>`,
		"banner above":            `<p>Discontinued</p><p>Home</p><p>Fans</p><p>Acme</p><p>New</p><h1>Desk Fan</h1>`,
		"others are for sale":     `<h1>Desk Fan</h1><p>Sold out</p>` + card("plug", "€5") + card("cord", "€8"),
	} {
		if got := Read(Page{URL: fanLink, Body: []byte(body)}); summary(got) != "no_price" || got.Stock != schemas.Stock_STOCK_OUT {
			t.Errorf("%s: got %s, %v", name, summary(got), got.Stock)
		}
	}
}

func TestWhatOverrulesMarkupThatSaysInStock(t *testing.T) {
	const in, out = schemas.Stock_STOCK_IN, schemas.Stock_STOCK_OUT
	farExtra := strings.Repeat(`<p>Quiet.</p>`, 70) + `<p>Stand</p>` + buyButton
	for html, want := range map[string]schemas.Stock{
		`<button class="add-to-cart">Back soon</button>`:                        out,
		`<div class="variants"><button type="submit">Sold out</button></div>`:   out,
		`<p class="stock">Out of stock</p>` + farExtra:                          out,
		`<div class="variants"><button type="button">L sold out</button></div>`: in,
		`<button>Notify me</button>`:                                            in,
	} {
		if got := Read(shopPage(fan(euros("24", `,"availability":"InStock"`)) + priceTag("€24") + html)).Stock; got != want {
			t.Errorf("%s: got %v, want %v", html, got, want)
		}
	}
}

func TestWordsOfStockThatAreAboutSomethingElse(t *testing.T) {
	for _, html := range []string{
		`<p>Almost sold out</p>`, `<p>Pickup currently unavailable</p>`, `<p>Reviews coming soon</p>`,
		`<button>Notify me when the price drops</button>`, `<p><b>120</b> <span>sold</span></p>`,
	} {
		if got := Read(shopPage(priceTag("€24") + html)).Stock; got != schemas.Stock_STOCK_UNSPECIFIED {
			t.Errorf("%s: got %v", html, got)
		}
	}
}

package extract

import (
	"strings"
	"testing"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/schemas"
)

func describeResponse(result Result) string {
	text := summary(result)
	if list := result.Offer.GetListPrice(); list != nil {
		text += " list " + list.Decimal()
	}
	if result.Stock != schemas.Stock_STOCK_UNSPECIFIED {
		text += " " + enum.Name(result.Stock)
	}
	return text
}

func TestALinkThatAnswersWithJSON(t *testing.T) {
	for body, want := range map[string]string{
		`{"name":"Fan","price":19.99,"currency":"EUR","in_stock":true}`:                                        "19.99 EUR in",
		"\ufeff [ {\"price\": \"9,99 €\"} ]":                                                                   "9.99 EUR",
		`{"price":999,"currency":"USD","available":false}`:                                                     "999.00 USD out",
		`{"data":{"product":{"price":{"amount":"24.50","currencyCode":"GBP"}}}}`:                               "24.50 GBP",
		`{"price":{"centAmount":1999,"currencyCode":"EUR"}}`:                                                   "19.99 EUR",
		`{"price_cents":1500,"currency":"JPY"}`:                                                                "1500 JPY",
		`{"price":30,"sale_price":20,"currency":"USD"}`:                                                        "20.00 USD list 30.00",
		`{"price":30,"sale_price":20,"on_sale":false,"currency":"USD"}`:                                        "30.00 USD",
		`{"price":30,"sale_price":0,"currency":"USD"}`:                                                         "30.00 USD",
		`{"currency":"USD","price":30,"shipping":{"price":5},"relatedItems":[{"price":9}]}`:                    "30.00 USD",
		`{"@type":"Product","offers":{"price":"5","priceCurrency":"CHF","availability":"InStock"}}`:            "5.00 CHF in",
		`{"currency":"USD","variants":[{"price":"5.00","available":false},{"price":"5.00","available":true}]}`: "5.00 USD in",
		`{"handle":"fan","price":1999,"price_min":1999,"currency":"USD","variants":[{"price":1999}]}`:          "19.99 USD",
		`{"prices":{"price":"1800","sale_price":"900","currency_code":"EUR","currency_minor_unit":2}}`:         "18.00 EUR",

		`{"currency":"USD","variants":[{"price":5},{"price":6}]}`: "ambiguous",
		`{"price":20,"sale_price":30,"currency":"USD"}`:           "ambiguous",
		`{"price":"1.299","currency":"EUR"}`:                      "ambiguous",
		`{"price":19.99}`:                                         "ambiguous",
		`{"price":0,"currency":"USD"}`:                            "no_price",
		`{"price":-5,"currency":"USD"}`:                           "no_price",
		`{"price":true,"currency":"USD"}`:                         "no_price",
		`{"error":"try later"}`:                                   "no_price",
		`{"name":"Fan","price":null,"in_stock":false}`:            "no_price out",
		`{"price":19.99,"currency":"US`:                           "error",
		strings.Repeat("[", 5000) + strings.Repeat("]", 5000):     "no_price",
	} {
		if got := describeResponse(Read(Page{URL: "https://api.shop.example/p/1", Body: []byte(body)})); got != want {
			t.Errorf("%.100s: got %s, want %s", body, got, want)
		}
	}
}

func TestAJSONResponseNamesItsProduct(t *testing.T) {
	const body = `{"product":{"title":"Fan","variants":[{"title":"Blue","sku":"F-1","barcode":4006381333931,"price":"5.00"}]}}`
	got := Read(Page{URL: "https://shop.example.de/fan.json", Body: []byte(body)})
	if summary(got) != "5.00 EUR" || got.Title != "Fan" || got.SKU != "F-1" || got.GTIN != "4006381333931" {
		t.Errorf("got %+v", got)
	}
}

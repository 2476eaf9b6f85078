package extract

import (
	"strings"
	"testing"
)

func TestErrorPagesAndOtherContent(t *testing.T) {
	const captcha = `<form action="/captcha"></form>`
	for name, test := range map[string]struct{ body, want, cause string }{
		"Cloudflare":            {`<title>Bitte warten</title><script>window._cf_chl_opt={}</script>`, "blocked", "bot check"},
		"DataDome":              {`<title>shop</title><script>var dd={host:'geo.captcha-delivery.com'}</script>`, "blocked", "bot check"},
		"Imperva":               {`<iframe src="/_Incapsula_Resource?x=1"></iframe>`, "blocked", "bot check"},
		"Akamai":                {`<title>Access Denied</title><h1>Access Denied</h1>`, "blocked", "bot check"},
		"newsletter captcha":    {`<title>Fan</title><h1>Fan</h1>` + captcha, "no_price", ""},
		"soft 404 with a price": {`<h1>Seite nicht gefunden</h1><p class="price">9,99 €</p>`, "gone", "not found"},
		"a product called 404":  {`<h1>Error 404 T-shirt</h1>` + ogEuros("10"), "10.00 EUR", ""},
		"a model number":        {`<h1>Peugeot 404</h1>`, "no_price", ""},
		"blank":                 {" \n", "error", "empty"},
		"PDF":                   {"%PDF-1.7 9,99 €", "error", "application/pdf"},
		"image":                 {"\x89PNG\r\n\x1a\n", "error", "image/png"},
		"gzip":                  {"\x1f\x8b\x08\x00", "error", "gzip"},
		"JSON":                  {`{"price":"9,99 €"`, "error", "JSON"},
		"a stray control byte":  {"<meta name=x content=\x01>" + ogEuros("10"), "10.00 EUR", ""},
	} {
		got := Read(Page{URL: fanLink, ContentType: "text/html", Body: []byte(test.body)})
		if summary(got) != test.want || !strings.Contains(got.Cause, test.cause) {
			t.Errorf("%s: got %s (%s), want %s", name, summary(got), got.Cause, test.want)
		}
	}
}

func TestWhereTheEncodingComesFrom(t *testing.T) {
	const (
		title   = "Вентилятор"
		heading = "<h1>" + title + "</h1>"
		tag     = `<meta charset="windows-1251">`
	)
	padding := "<!--" + strings.Repeat(" ", 1024) + "-->"
	for name, test := range map[string]struct {
		html, savedAs, contentType string
		isRight                    bool
	}{
		"meta tag":                   {tag + heading, "windows-1251", "", true},
		"content type over meta tag": {tag + heading, "utf-8", "text/html; charset=utf-8", true},
		"byte order mark over both":  {"\ufeff" + tag + heading, "utf-8", "text/html; charset=koi8-r", true},
		"UTF-16":                     {"\ufeff" + heading, "utf-16le", "", true},
		"undeclared UTF-8, early":    {heading, "utf-8", "", true},
		"undeclared UTF-8, late":     {padding + heading, "utf-8", "", true},
		"late meta tag":              {padding + tag + heading, "windows-1251", "", false},
		"wrong meta tag":             {tag + heading, "utf-8", "", true},
		"seven-bit encoding":         {heading, "iso-2022-jp", "text/html; charset=iso-2022-jp", true},
	} {
		got := Read(Page{ContentType: test.contentType, Body: encode(t, test.html, test.savedAs)})
		if (got.Title == title) != test.isRight {
			t.Errorf("%s: got %q", name, got.Title)
		}
	}
}

func TestHalfOfAGarbledNumberIsNoPrice(t *testing.T) {
	padding := "<!--" + strings.Repeat(" ", 1024) + "-->"
	for _, separator := range []string{"\u00a0", "\u202f", "\u2009", "’"} {
		price := "1" + separator + "299,50 EUR"
		for source, body := range map[string]string{
			"text": `<h1>Kettle</h1><span class="price">` + price + `</span><button>Add to cart</button>` +
				`<p>Filter: <span class="price">9,99 EUR</span></p>`,
			"markup": `<script type="application/ld+json">{"@type": "Product", "name": "Kettle",
				"offers": {"price": "` + price + `", "priceCurrency": "EUR"}}</script><h1>Kettle</h1>`,
		} {
			if got := Read(Page{Body: []byte(padding + body)}).Offer.GetPrice().GetMinor(); got != 1299_50 {
				t.Errorf("%+q in undeclared UTF-8 %s: got %d, want 129950", separator, source, got)
			}
			page := Page{Body: []byte(padding + body + "<!--\xff-->")} // One stray byte, and it is no longer UTF-8.
			if got := Read(page); got.Offer.GetPrice() != nil {
				t.Errorf("%+q in undeclared %s: got %v, want no price", separator, source, got.Offer.GetPrice())
			}
			page.ContentType = "text/html; charset=utf-8"
			if got := Read(page).Offer.GetPrice().GetMinor(); got != 1299_50 {
				t.Errorf("%+q in declared %s: got %d, want 129950", separator, source, got)
			}
		}
	}
}

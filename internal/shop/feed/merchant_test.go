package feed

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/pricetide/pricetide/schemas"
)

const (
	mug     = "https://shop.example/mug"
	rssHead = `<?xml version="1.0"?><rss xmlns:x="http://base.google.com/ns/1.0"><channel><link>https://shop.example</link>`
	rssItem = `<item><title>Mug & lid</title><link>` + mug + `</link><x:shipping><x:price>4 EUR</x:price></x:shipping>
<x:price><![CDATA[18.50 EUR]]></x:price><x:installment><x:price>2 EUR</x:price></x:installment><x:availability>out of stock</x:availability></item>`
	rssFeed  = rssHead + rssItem + `</channel></rss>`
	atomFeed = `<feed xmlns="http://www.w3.org/2005/Atom" xmlns:g="http://base.google.com/ns/1.0"><entry><link rel="self" href="/x"/>
<link href="` + mug + `"/><g:price>18,50 EUR</g:price><g:availability>out_of_stock</g:availability></entry></feed>`
	tsvFeed = "title\tlink\tprice\tavailability\n5\" mug\t" + mug + "\t18.50 EUR\tout_of_stock\n"
)

var noon = time.Date(2027, 1, 5, 12, 0, 0, 0, time.UTC)

func describe(offer *schemas.Offer) string {
	if offer == nil {
		return "none"
	}
	text := offer.GetPrice().Decimal() + " " + offer.GetPrice().GetCurrency()
	if offer.GetListPrice() != nil {
		text += " was " + offer.GetListPrice().Decimal()
	}
	if !offer.Buyable() {
		text += " sold out"
	}
	return text
}

func offerIn(t *testing.T, file string) string {
	t.Helper()
	picker := NewPicker(map[uint64]string{1: mug})
	if err := readMerchant(strings.NewReader(file), picker.Visit); err != nil {
		t.Errorf("%v in %.80q", err, file)
	}
	return describe(picker.Entries()[1].Offer(noon, ""))
}

func gzipped(text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	fmt.Fprint(writer, text)
	writer.Close()
	return packed.String()
}

func TestMerchantContainers(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(tsvFeed)
	for name, file := range map[string]string{
		"RSS": rssFeed, "Atom": atomFeed, "TSV": tsvFeed, "gzip": gzipped(rssFeed), "UTF-16": wide,
		"Latin-1":     strings.NewReplacer(`"1.0"`, `"1.0" encoding="ISO-8859-1"`, "Mug", "Caf\xe9").Replace(rssFeed),
		"spreadsheet": "\ufeffPrice list\r\n\r\nLink;Price;Availability\r\n;;\r\n" + mug + ";18,50 €;Out of Stock\r\n",
	} {
		if got := offerIn(t, file); got != "18.50 EUR sold out" {
			t.Errorf("%s gives %s", name, got)
		}
	}
}

func TestMerchantPrices(t *testing.T) {
	const regular, sale = "20.00 EUR", "15.00 EUR was 20.00"
	for cells, want := range map[string]string{
		"20 EUR\t15 EUR\t": sale,
		"20 EUR\t15 EUR\t2027-01-02T09:00+0100/2027-01-09T21:00+0100": sale,
		"20 EUR\t15 EUR\t2027-01-02T09:00:00Z/2027-01-05T12:59+01:00": regular,
		"20 EUR\t15 EUR\t2027-01-05T05:00-0800/2027-01-09T21:00-0800": regular,
		"20 EUR\t15 EUR\t2027-01-02/2027-01-09":                       sale,
		"20 EUR\t15 EUR\t2027-01-02/2027-01-03":                       regular,
		"20 EUR\t15 EUR\t2027-01-02/2027-01-05":                       "none", // It has ended in some countries.
		"20 EUR\t15 EUR\tnext week":                                   "none",
		"20 EUR\t15 USD\t":                                            "none",
		"20 EUR\t25 EUR\t":                                            "none",
		"20 EUR\t0.00 EUR\t":                                          regular,
		"1,299.00 USD\t\t":                                            "1299.00 USD",
		"1.299 KWD\t\t":                                               "1.299 KWD",
		"1.299 EUR\t\t":                                               "none",
		"0 EUR\t\t":                                                   "none",
		"-5 EUR\t\t":                                                  "none",
		"20\t\t":                                                      "none",
		"20 EUR\t\t\n" + mug + "\t30 EUR\t\t":                         "none",
	} {
		if got := offerIn(t, "link\tprice\tsale price\tsale price effective date\n"+mug+"\t"+cells); got != want {
			t.Errorf("%q gives %s, want %s", cells, got, want)
		}
	}
}

func TestAStrayQuoteDoesNotLendAnotherRowsPrice(t *testing.T) {
	if got := offerIn(t, "link\ttitle\tprice\n"+mug+"\t\"Big mug\t20 EUR\n"+mug+"2\tSpoon 5\"\t1 EUR\n"+mug+"3\tLid\t2 EUR\n"); got != "none" {
		t.Errorf("got %s", got)
	}
}

func TestBadMerchantFeeds(t *testing.T) {
	for file, want := range map[string]string{
		"":                                         "header row",
		strings.ReplaceAll(tsvFeed, "\n", "\r"):    "no row",
		"%PDF-1.7":                                 "header row",
		"<html><p>Sign in</p></html>":              "no RSS items",
		rssHead + rssItem:                          "unexpected EOF",
		gzipped(tsvFeed)[:40]:                      "unexpected EOF",
		strings.Repeat("<a>", 1000):                "deep",
		rssHead + strings.Repeat("x", 5<<20):       "no product ends",
		tsvFeed + `"` + strings.Repeat("x", 5<<20): "no product ends",
	} {
		if err := readMerchant(strings.NewReader(file), func(Entry) {}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v, want %q", file, err, want)
		}
	}
}

func FuzzReaders(f *testing.F) {
	for _, seed := range []string{rssFeed, atomFeed, tsvFeed, shopifyPage, wooPage, "link,price,sale_price,sale_price_effective_date\na.b,2 EUR,1 EUR,2027-01-01/2027-02-01"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		picker := NewPicker(map[uint64]string{1: mug})
		visit := func(entry Entry) {
			picker.Visit(entry)
			if offer := entry.Offer(noon, "EUR"); offer != nil && offer.GetPrice().GetMinor() <= 0 {
				t.Errorf("%+v gives %v", entry, offer)
			}
		}
		_ = readMerchant(strings.NewReader(file), visit)
		_, _ = readShopify(strings.NewReader(file), "https://shop.example", "", visit)
		_, _ = readWooCommerce(strings.NewReader(file), visit)
	})
}

// BenchmarkGigabyte reports all the memory that the process has taken from the system.
func BenchmarkGigabyte(b *testing.B) {
	item := strings.Replace(rssItem, "<link>", "<description>"+strings.Repeat("A fine mug. ", 80)+"</description><link>", 1)
	block := strings.Repeat(item, 1<<20/len(item)+1)
	b.SetBytes(int64(len(block)) << 10)
	for b.Loop() {
		parts := []io.Reader{strings.NewReader(rssHead)}
		for range 1 << 10 {
			parts = append(parts, strings.NewReader(block))
		}
		parts = append(parts, strings.NewReader("</channel></rss>"))
		if err := readMerchant(io.MultiReader(parts...), NewPicker(map[uint64]string{1: mug}).Visit); err != nil {
			b.Fatal(err)
		}
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "MB")
}

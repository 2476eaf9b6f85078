package extract

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/pricetide/pricetide/schemas"
)

const kettleData = `<script type="application/ld+json">{"@type":"Product","name":"Kettle",
"offers":{"@type":"Offer","price":"19.99","priceCurrency":"USD"}}</script>`

func repeatTo(size int, part string) string { return strings.Repeat(part, size/len(part)) }

func numbered(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestTheEstimateCoversWhatReadingAllocates(t *testing.T) {
	const size = 200 << 10
	for name, body := range map[string]string{
		"comment":    "<!--" + repeatTo(size, "x") + "-->",
		"prose":      "<p>" + repeatTo(size, "word "),
		"paragraphs": repeatTo(size, "<p>x"),
		"stray ends": repeatTo(size, "</p>"),
		"cards":      repeatTo(size, `<div class="card"><a href="/p"><span>Teapot</span></a></div>`),
		"attributes": repeatTo(size, "<br a b c d e f g h>"),
		"microdata":  repeatTo(size, "<p itemscope itemprop=a>"),
		"JSON-LD":    `<script type="application/ld+json">[` + repeatTo(size, `{"a":1},`) + "1]</script>",
		"styles":     "<style>" + numbered(size/25, ".c%d{display:none}") + "</style>",
		"state":      "<h1>Fan</h1>" + flight(repeatTo(size, `{"name":"Plug","price":3},`)),
		"variants":   "<h1>Fan</h1>" + state(`{"name":"Fan","variants":[`+repeatTo(size, `{"sku":"a","title":"Large","price":"3.50","available":true},`)+"{}]}"),
		"packed":     "<h1>Fan</h1>" + code(`[["Reactive",1],[`+repeatTo(size, "2,")+`2],{"price":3},"3.50"]`),
		"unclosed":   "<p>" + numbered(100, "<b id=%d>") + strings.Repeat("<p>x", 500),
	} {
		reader := NewReader(Page{Body: []byte("<html><body>" + body)})
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		reader.Read(nil)
		runtime.ReadMemStats(&after)
		// Garbage counts here too, and the race detector adds its own, so there is an allowance.
		allocated := int64(after.TotalAlloc - before.TotalAlloc)
		if allocated > 2*reader.Memory() {
			t.Errorf("%s: reading allocated %d bytes, and the estimate is %d", name, allocated, reader.Memory())
		}
	}
}

func TestADensePageIsReadWithinTheLimit(t *testing.T) {
	for name, body := range map[string]string{
		"data first": kettleData + repeatTo(2<<20, "<p>x"),
		"data last":  repeatTo(2<<20, "<p>x") + kettleData,
		"unclosed":   "<p>" + numbered(400, "<b id=%d>") + strings.Repeat("<p>x", 20_000) + kettleData,
		"huge tag":   kettleData + "<p" + numbered(2*maxAttributes, " a%d") + ">",
	} {
		reader := NewReader(Page{Body: []byte(body)})
		if !reader.isAbridged || reader.Memory() > maxTreeBytes+8<<20 {
			t.Errorf("%s: the page is to take %d bytes", name, reader.Memory())
		}
		if got := reader.Read(nil); got.Offer.GetPrice().GetMinor() != 1999 {
			t.Errorf("%s: read %+v", name, got)
		}
	}
}

func TestAnAbridgedPageWithoutAPriceSaysSo(t *testing.T) {
	got := Read(Page{Body: []byte(repeatTo(1<<20, "<p>x") + "<p>$5")})
	if got.Status != schemas.Status_STATUS_NO_PRICE || !strings.HasSuffix(got.Cause, causeAbridged) {
		t.Errorf("read %+v", got)
	}
}

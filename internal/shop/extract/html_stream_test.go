package extract

import (
	"fmt"
	"strings"
	"testing"
)

// streamed returns a page whose title is followed by a slot, a footer and then the late parts.
func streamed(slot, parts string) Page {
	footer := `<footer>` + strings.Repeat(`<p>Help</p>`, 400) + `</footer>`
	return Page{URL: fanLink, ContentType: utf8HTML, Body: []byte(`<title>Desk Fan</title><main><h1>Desk Fan</h1>` + slot + `</main>` + footer + parts)}
}

func TestStreamedPartsAreReadInTheirSlots(t *testing.T) {
	const buyBox = `<p class="price">€24.00</p>` + buyButton
	for name, test := range map[string]struct{ slot, parts, want string }{
		"React": {
			`<!--$?--><template id="B:0"></template><p class="price">€99.99</p><!--/$-->`,
			`<div hidden id="S:0">` + buyBox + `</div>`, "24.00 EUR",
		},
		"React, in two steps and with a prefix": {
			`<!--$?--><template id="appB:1"></template><!--$-->Loading<!--/$--><p class="price">€99.99</p><!--/$-->`,
			`<div hidden id="appS:1"><template id="appP:2"></template></div><div hidden id="appS:2">` + buyBox + `</div>`, "24.00 EUR",
		},
		"React, into a carousel": {
			`<div class="related"><!--$?--><template id="B:0"></template><!--/$--></div>`,
			`<div hidden id="S:0">` + buyBox + `</div>`, "no_price",
		},
		"SolidJS": {`<template id="pl-0-1"></template>Loading<!--pl-0-1-->`, `<template id="0-1">` + buyBox + `</template>`, "24.00 EUR"},
		"Marko":   {`<span id="afph0">Loading</span>`, `<div id="af0" style="display:none">` + buyBox + `</div>`, "24.00 EUR"},
		"Turbo": {
			`<div id="offer">Loading</div>`,
			`<turbo-stream action="update" target="offer"><template>` + buyBox + `</template></turbo-stream>`, "24.00 EUR",
		},
		"no slot":          {`<template id="B:7"></template>`, `<div hidden id="S:0">` + buyBox + `</div>`, "no_price"},
		"slot in its part": {``, `<div hidden id="S:0"><template id="B:0"></template>` + buyBox + `</div>`, "no_price"},
	} {
		if got := summary(Read(streamed(test.slot, test.parts))); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestStreamedPartsDoNotNestWithoutEnd(t *testing.T) {
	var parts strings.Builder
	for i := range 4 * maxSlotDepth {
		fmt.Fprintf(&parts, `<div hidden id="S:%d"><div><template id="B:%d"></template></div></div>`, i, i+1)
	}
	doc, err := parse(fanLink, streamed(`<template id="B:0"></template>`, parts.String()).Body)
	if err != nil {
		t.Fatal(err)
	}
	deepest := 0
	for node := range doc.root.Descendants() {
		depth := 0
		for range node.Ancestors() {
			depth++
		}
		deepest = max(deepest, depth)
	}
	if deepest < maxSlotDepth || deepest > 2*maxSlotDepth {
		t.Errorf("the page nests %d deep", deepest)
	}
}

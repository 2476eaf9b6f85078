package extract

import (
	"regexp"
	"strings"
)

// maxEventBytes is how far after the name of an event its value may be.
const maxEventBytes = 600

var (
	// viewEvents are what Meta's, Google's and Shopify's tags call the viewing of one product.
	viewEvents = []string{`ViewContent'`, `ViewContent"`, `view_item'`, `view_item"`, `Viewed Product"`}
	// An event is JavaScript, not JSON. A value that goes on, as in "12 * rate", is no amount.
	eventValue = regexp.MustCompile(
		`\b(?:value|price)["']?\s*:\s*["']?(\d+(?:\.\d+)?)(?:["']\s*[,}]|\s*\}|,\s*\D)`)
	eventCurrency = regexp.MustCompile(`\bcurrency["']?\s*:\s*["']([A-Z]{3})["']`)
)

// fromAnalytics reads the value that the page reports to trackers when its product is viewed.
func fromAnalytics(doc *document) ([]*product, error) {
	for _, script := range doc.rawParts.scripts {
		for _, name := range viewEvents {
			_, event, _ := strings.Cut(script.FirstChild.Data, name)
			event, _, _ = strings.Cut(firstBytes(event, maxEventBytes), ");")
			if value := eventValue.FindStringSubmatch(event); value != nil {
				c := rawPrice{amount: value[1], notation: forMachines, origin: Analytics, property: name[:len(name)-1]}
				if currency := eventCurrency.FindStringSubmatch(event); currency != nil {
					c.currency = currency[1]
				}
				return []*product{{isPage: true, offers: []*offer{{prices: []rawPrice{c}}}}}, nil
			}
		}
	}
	return nil, nil
}

package extract

import (
	"regexp"
	"strings"
)

// maxEventBytes is how far after the name of an event its value may stand.
const maxEventBytes = 600

var (
	// viewEvents are what Meta's, Google's and Shopify's tags call the viewing of one product.
	viewEvents = []string{`ViewContent'`, `ViewContent"`, `view_item'`, `view_item"`, `Viewed Product"`}
	// These are JavaScript, not JSON. A value that goes on, as in "12 * rate", is no amount.
	eventValue    = regexp.MustCompile(`\b(?:value|price)["']?\s*:\s*["']?(\d+(?:\.\d+)?)(?:["']\s*[,}]|\s*\}|,\s*\D)`)
	eventCurrency = regexp.MustCompile(`\bcurrency["']?\s*:\s*["']([A-Z]{3})["']`)
)

// fromAnalytics reads the value that the page reports to trackers when its product is viewed.
func fromAnalytics(doc *document) ([]*product, error) {
	for _, script := range doc.clues.scripts {
		for _, name := range viewEvents {
			_, event, _ := strings.Cut(script.FirstChild.Data, name)
			event, _, _ = strings.Cut(event[:min(len(event), maxEventBytes)], ");")
			if value := eventValue.FindStringSubmatch(event); value != nil {
				c := candidate{amount: value[1], notation: forMachines, origin: Analytics, evidence: name[:len(name)-1]}
				if currency := eventCurrency.FindStringSubmatch(event); currency != nil {
					c.currency = currency[1]
				}
				return []*product{{isPage: true, offers: []*offer{{candidates: []candidate{c}}}}}, nil
			}
		}
	}
	return nil, nil
}

// maxMentions bounds the places in scripts that are read for a currency.
const maxMentions = 200

var currencyMention = regexp.MustCompile(`^\w{0,12}["']?\s*[:=]\s*(?:\{"active":)?["']([A-Z]{3})["']`)

// mentionedCurrency gives the code that the page's scripts call the currency, if they agree on one.
func (d *document) mentionedCurrency() (code string) {
	const name, window = "urrency", 40
	tries := 0
	for _, script := range d.clues.scripts {
		_, rest, found := strings.Cut(script.FirstChild.Data, name)
		for ; found && tries < maxMentions; _, rest, found = strings.Cut(rest, name) {
			tries++
			if mention := currencyMention.FindStringSubmatch(rest[:min(len(rest), window)]); mention != nil {
				if code != "" && code != mention[1] {
					return ""
				}
				code = mention[1]
			}
		}
	}
	return code
}

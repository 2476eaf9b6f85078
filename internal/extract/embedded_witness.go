package extract

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// statePrices are where storefronts keep the price in a product's object, the most telling first.
var statePrices = []string{
	"salePrice", "finalPrice", "currentPrice", "discountedPrice", "price_range.minimum_price.final_price.value",
	"price.current.value", "price.current", "price.value", "price.amount", "prices.price.value", "price",
}

// fromAppState looks in JSON scripts, such as those of Next.js and Wix, for objects that bear the page's heading as their name.
func fromAppState(doc *document) (products []*product, _ error) {
	if doc.heading == "" {
		return nil, nil
	}
	name := `"` + doc.heading + `"`
	for _, script := range doc.clues.scripts {
		if text := script.FirstChild.Data; attribute(script, "type") == "application/json" && len(products) < maxEmbedded {
			for _, object := range objectsHolding(text, name) {
				products = append(products, stateProduct(object, doc.heading)...)
			}
		}
	}
	return products, nil
}

func stateProduct(object gjson.Result, title string) []*product {
	like := candidate{origin: AppState, evidence: "product", currency: scalar(object, "currency", "currencyCode", "price.currency", "price.currencyCode")}
	for _, path := range statePrices {
		if found := stated(object, path, like); found != nil && !isZero(found[0].amount) {
			return []*product{{labels: labels{title: title}, offers: []*offer{{candidates: found}}}}
		}
	}
	return nil
}

// objectsHolding finds, in one pass, the first objects of a JSON text that have a quoted string directly in them.
func objectsHolding(text, quoted string) (objects []gjson.Result) {
	last := strings.LastIndex(text, quoted)
	var open []int
	for i := 0; i <= last && len(open) <= maxJSONDepth && len(objects) < maxEmbedded; i++ {
		switch text[i] {
		case '{':
			open = append(open, i)
		case '}':
			open = open[:max(len(open)-1, 0)]
		case '"':
			if len(open) > 0 && strings.HasPrefix(text[i:], quoted) {
				objects = append(objects, leadingObject(text[open[len(open)-1]:]))
			}
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		}
	}
	return objects
}

// maxEventBytes is how far after the name of an event its value may stand.
const maxEventBytes = 600

var (
	// viewEvents are what Meta's and Google's tags call the viewing of one product.
	viewEvents = []string{`ViewContent'`, `ViewContent"`, `view_item'`, `view_item"`}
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

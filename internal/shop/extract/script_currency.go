package extract

import (
	"regexp"
	"strings"
)

// maxMentions bounds the places in scripts that are read for a currency.
const maxMentions = 200

var currencyMention = regexp.MustCompile(`^\w{0,12}["']?\s*[:=]\s*(?:\{"active":)?["']([A-Z]{3})["']`)

// mentionedCurrency returns the code that the page's scripts call the currency, if they agree on one.
func (d *document) mentionedCurrency() (code string) {
	const (
		name       = "urrency" // The first letter may be a capital.
		reachBytes = 40
	)
	tries := 0
	for _, script := range d.rawParts.scripts {
		_, rest, found := strings.Cut(script.FirstChild.Data, name)
		for ; found && tries < maxMentions; _, rest, found = strings.Cut(rest, name) {
			tries++
			if mention := currencyMention.FindStringSubmatch(firstBytes(rest, reachBytes)); mention != nil {
				if code != "" && code != mention[1] {
					return ""
				}
				code = mention[1]
			}
		}
	}
	return code
}

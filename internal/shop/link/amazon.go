package link

import (
	"net/url"
	"regexp"
	"strings"
)

var (
	amazonHost = regexp.MustCompile(`^(?:(?:www|smile|m)\.)?(amazon\.(?:com|(?:com?\.)?[a-z]{2}))$`)
	amazonPath = regexp.MustCompile(
		`(?i)/(?:dp(?:/product)?|gp/product|gp/aw/d|exec/obidos/asin|o/asin)/([a-z0-9]{10})(?:/|$)`)
)

func amazonASIN(address *url.URL) (asin string, ok bool) {
	if !amazonHost.MatchString(address.Host) {
		return "", false
	}
	match := amazonPath.FindStringSubmatch(address.Path)
	if match == nil {
		return "", false
	}
	return strings.ToUpper(match[1]), true
}

// reduceAmazon cuts an address down to its ASIN, which names one variant. It returns the parameters to send, and
// those of them that are part of the item's identity.
func reduceAmazon(address *url.URL, asin string, query parameters) (sent, identifying parameters) {
	*address = url.URL{Scheme: "https", Host: amazonHost.ReplaceAllString(address.Host, "www.$1"), Path: "/dp/" + asin}
	for _, pair := range query {
		switch name, value, _ := strings.Cut(pair, "="); name {
		case "smid", "m": // The seller.
			if value != "" && len(identifying) == 0 {
				identifying = parameters{"smid=" + value}
				sent = append(sent, identifying...)
			}
		case "th", "psc": // Open the page with this ASIN's variant chosen.
			sent = append(sent, pair)
		}
	}
	return sent, identifying
}

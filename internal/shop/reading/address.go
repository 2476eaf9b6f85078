package reading

import (
	"strings"

	"github.com/pricetide/pricetide/internal/shop/link"
)

// isSameAddress compares the ends of two chains of redirects. An empty address means the item's own link.
func isSameAddress(a, b string) bool {
	if a == b || a == "" || b == "" {
		return a == b
	}
	return link.SamePage(a, b)
}

// withoutTracking returns an address as a user would watch it.
func withoutTracking(address string) string {
	if parsed, err := link.Parse(address); err == nil {
		return parsed.URL
	}
	address, _, _ = strings.Cut(address, "?")
	return address
}

package guard

import (
	"net/url"
	"slices"
	"strings"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/schemas"
)

// variantWords occur in the names of the query parameters by which a link picks a size or colour.
var variantWords = []string{"variant", "variation", "size", "color", "colour", "attribute_", "option", "dwvar_"}

// productOf gives a number that all sizes and colours of one product share, so that they count once as evidence.
func productOf(item *schemas.Item) uint64 {
	address, err := url.Parse(item.GetUrl())
	if err != nil || address.Host == "" {
		return item.GetId()
	}
	query := address.Query()
	for name := range query {
		if isVariantParameter(name) {
			query.Del(name)
		}
	}
	// A fragment picks a variant, unless it is the whole route of a single-page shop.
	route := ""
	if strings.HasPrefix(address.Fragment, "/") || strings.HasPrefix(address.Fragment, "!") {
		route = address.Fragment
	}
	return ident.Derive("product", address.Path, query.Encode(), route)
}

func isVariantParameter(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(variantWords, func(word string) bool { return strings.Contains(name, word) })
}

package extract

import (
	"iter"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pricetide/pricetide/schemas"
)

const (
	// maxEmbedded bounds the JSON values that are read for one anchor.
	maxEmbedded = 8
	// maxVariants bounds the offers of one product.
	maxVariants = 2048
	// maxAnchorGap is how many bytes after its anchor a value may start.
	maxAnchorGap = 24
)

// embeddedAfter yields the JSON objects that follow an anchor, such as "var meta =", in the page's scripts.
func (d *document) embeddedAfter(anchor string) iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		tries := 0
		for _, script := range d.rawParts.scripts {
			_, rest, found := strings.Cut(script.FirstChild.Data, anchor)
			for ; found && tries < maxEmbedded; _, rest, found = strings.Cut(rest, anchor) {
				tries++
				gap := strings.IndexByte(firstBytes(rest, maxAnchorGap), '{')
				if gap >= 0 && !yield(leadingObject(rest[gap:])) {
					return
				}
			}
		}
	}
}

// leadingObject returns the object or array that text starts with. One that breaks off is dropped, as its price may
// be cut short.
func leadingObject(text string) gjson.Result {
	depth, quoted := 0, false
	for i := 0; i < len(text) && depth <= maxJSONDepth; i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{', c == '[':
			depth++
		case c == '}', c == ']':
			depth--
			if depth == 0 {
				return gjson.Parse(text[:i+1])
			}
		}
	}
	return gjson.Result{}
}

// elements returns the first values of an array.
func elements(array gjson.Result) (values []gjson.Result) {
	if array.IsArray() {
		array.ForEach(func(_, value gjson.Result) bool {
			values = append(values, value)
			return len(values) < maxVariants
		})
	}
	return values
}

// scalar returns the first string or number at any of the paths.
func scalar(object gjson.Result, paths ...string) string {
	for _, path := range paths {
		if value := object.Get(path); value.Type == gjson.Number || value.Str != "" {
			return tidy(value.String())
		}
	}
	return ""
}

// priceAtPath returns a copy of the template with the amount at a path, or nil if there is no amount.
func priceAtPath(object gjson.Result, path string, template rawPrice) []rawPrice {
	raw := template
	raw.amount = scalar(object, path)
	if raw.amount == "" {
		return nil
	}
	raw.property += " " + path
	raw.notation = exact
	if object.Get(path).Type == gjson.String {
		raw.notation = forMachines
	}
	return []rawPrice{raw}
}

// stockIf converts a JSON boolean such as "available" to a stock.
func stockIf(available gjson.Result) schemas.Stock {
	switch {
	case !available.IsBool():
		return schemas.Stock_STOCK_UNSPECIFIED
	case available.Bool():
		return schemas.Stock_STOCK_IN
	}
	return schemas.Stock_STOCK_OUT
}

package extract

import (
	"iter"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pricetide/pricetide/schemas"
)

const (
	// maxEmbedded bounds the JSON values read for one anchor, and maxVariants the offers of one product.
	maxEmbedded = 8
	maxVariants = 2048
	// maxAnchorGap is how far after its anchor a value may start.
	maxAnchorGap = 24
)

// embeddedAfter gives the JSON objects that follow an anchor in the page's scripts.
func (d *document) embeddedAfter(anchor string) iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		tries := 0
		for _, script := range d.clues.scripts {
			_, rest, found := strings.Cut(script.FirstChild.Data, anchor)
			for ; found && tries < maxEmbedded; _, rest, found = strings.Cut(rest, anchor) {
				tries++
				gap := strings.IndexByte(rest[:min(len(rest), maxAnchorGap)], '{')
				if gap >= 0 && !yield(leadingObject(rest[gap:])) {
					return
				}
			}
		}
	}
}

// leadingObject gives the object that text starts with. One that breaks off is dropped, as its price may be cut short.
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
			if depth--; depth == 0 {
				return gjson.Parse(text[:i+1])
			}
		}
	}
	return gjson.Result{}
}

// elements gives the first values of an array.
func elements(array gjson.Result) (values []gjson.Result) {
	if array.IsArray() {
		array.ForEach(func(_, value gjson.Result) bool {
			values = append(values, value)
			return len(values) < maxVariants
		})
	}
	return values
}

// scalar gives the first string or number at any of the paths.
func scalar(object gjson.Result, paths ...string) string {
	for _, path := range paths {
		if value := object.Get(path); value.Type == gjson.Number || value.Str != "" {
			return tidy(value.String())
		}
	}
	return ""
}

// stated makes a candidate like the given one from the amount at a path, if there is one.
func stated(object gjson.Result, path string, like candidate) []candidate {
	if like.amount = scalar(object, path); like.amount == "" {
		return nil
	}
	like.notation, like.evidence = exact, like.evidence+" "+path
	if object.Get(path).Type == gjson.String {
		like.notation = forMachines
	}
	return []candidate{like}
}

func stockIf(available gjson.Result) schemas.Stock {
	switch {
	case !available.IsBool():
		return schemas.Stock_STOCK_UNSPECIFIED
	case available.Bool():
		return schemas.Stock_STOCK_IN
	}
	return schemas.Stock_STOCK_OUT
}

// fromHundredths writes a count of cents as a decimal.
func fromHundredths(count string) string {
	digits := strings.Repeat("0", max(3-len(count), 0)) + count
	return digits[:len(digits)-2] + "." + digits[len(digits)-2:]
}

package fare

import (
	"slices"
	"strings"
	"unicode"

	"github.com/pricetide/pricetide/schemas"
)

// classes holds the words by which airlines name their terms, worst first.
var classes = [][]string{
	{"basic", "light", "lite", "saver", "value", "essential", "promo", "zero", "discount"},
	{"standard", "main", "regular", "classic", "smart", "optima"},
	{"plus", "comfort", "extra", "choice"},
	{"flex", "flexi", "flexible", "refundable", "latitude", "freedom"},
}

// IsUpgrade reports whether a fare is known to have better terms than an earlier one.
func IsUpgrade(from, to *schemas.Fare) bool {
	old := classRank(from.GetFareClass())
	return old != 0 && classRank(to.GetFareClass()) > old
}

// classRank is zero for a name that says nothing. In "Main Basic" the worse word counts, as it restricts the other.
func classRank(name string) int {
	name = strings.NewReplacer("non-refundable", "", "non refundable", "", "main plus", "plus", "standard plus", "plus").Replace(strings.ToLower(name))
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	return 1 + slices.IndexFunc(classes, func(class []string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(class, word) })
	})
}

package fare

import (
	"slices"
	"strings"
	"unicode"

	"github.com/pricetide/pricetide/schemas"
)

// classes holds the words by which airlines name their fare classes, the most restricted class first.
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

// classPhrases removes or shortens the phrases whose single words would point to the wrong class.
var classPhrases = strings.NewReplacer(
	"non-refundable", "",
	"non refundable", "",
	"main plus", "plus",
	"standard plus", "plus",
)

// classRank returns the place of a fare class in classes, from 1, or zero if the name has none of their words.
// In a name such as "Main Basic" the worse word counts, since it restricts the other.
func classRank(name string) int {
	name = classPhrases.Replace(strings.ToLower(name))
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	return 1 + slices.IndexFunc(classes, func(class []string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(class, word) })
	})
}

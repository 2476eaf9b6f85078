package reading

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// name is a product's title without its sales words, such as "new" or "20% off".
type name struct {
	// words are sorted and distinct. They include the numbers and the model words.
	words   []string
	numbers []string
	// models are the words whose presence alone makes another product, as in "Buds 2" and "Buds Pro".
	models []string
}

const (
	amountPattern   = `\d+(?:[.,]\d+)*`
	currencyPattern = `(?:\p{Sc}|円|元|zł|\b(?:usd|eur|gbp|chf|cad|aud|sek|nok|dkk|pln|kr)\b)`
)

var (
	// salesFigures change with the price, so they must not pass for the number of a model.
	salesFigures = regexp.MustCompile(strings.Join([]string{
		amountPattern + `\s?%`,
		`\p{Sc}\s?` + amountPattern + `(?:\s|$|[^\pL])`,
		amountPattern + `(?:,-)?\s?` + currencyPattern,
		currencyPattern + `\s?` + amountPattern,
		`\b(?:save|only|now|was|nur|statt|top) ` + amountPattern,
		amountPattern + `[ -](?:left|off|stars?|reviews?|days?|years?|months?|for \d+)\b`,
		`\b(?:black friday|cyber monday|prime day|new for|best of)(?: 20\d\d)?`,
	}, "|"))
	// wordPattern splits "128GB" as it does "128 GB". Scripts without spaces are taken a character at a time.
	wordPattern = regexp.MustCompile(amountPattern + `|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|` +
		`[^\PL\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]+`)
	// plusSign is that of "S24+", and not that of "Kettle + Mug".
	plusSign = regexp.MustCompile(`([\pL\d])\+(\s|$)`)

	// salesWords come and go in a title while the product stays the same.
	salesWords = setOf(`
		new sale deal deals offer offers special hot best bestseller seller selling buy online now only
		save off free shipping delivery fast clearance discount discounted reduced price low lowest cheap limited time
		exclusive official genuine today shop store sold out stock in the a an and with for of at by on from
		neu angebot aktion kaufen gunstig reduziert ausverkauft nouveau promo soldes acheter nuevo oferta comprar
		nuovo offerta nieuw aanbieding kopen`)
	// modelWords name another model, a used product or an accessory.
	modelWords = setOf(`
		pro max mini plus ultra lite air se fe xl xs slim oled ti ii iii iv junior kids
		refurbished renewed used case cover sleeve protector charger adapter replacement refill spare descaler bundle`)
	// units make the number before them a measure, and not a generation.
	units = setOf(`
		mb gb tb go g kg mg lb lbs oz fl l ml cl liter litre liters litres qt cup cups mm cm m in inch zoll ft
		w kw watt watts v mah hz mp k p`)
)

func nameOf(title string) (n name) {
	text := salesFigures.ReplaceAllString(fold(title), " ")
	text = plusSign.ReplaceAllString(text, "$1 plus ")
	words := wordPattern.FindAllString(text, -1)
	for i, word := range words {
		isNumber := word[0] >= '0' && word[0] <= '9'
		if isNumber {
			word = strings.ReplaceAll(word, ",", ".")
			n.numbers = append(n.numbers, word)
		}
		isMeasure := i+1 < len(words) && units[words[i+1]]
		if modelWords[word] || isNumber && !isMeasure && isGeneration(word) {
			n.models = append(n.models, word)
		}
		if !salesWords[word] {
			n.words = append(n.words, word)
		}
	}
	slices.Sort(n.words)
	n.words = slices.Compact(n.words)
	return n
}

const maxGenerationDigits = 2

// isGeneration reports whether a number is short enough to count models. Longer ones are years and part numbers.
func isGeneration(number string) bool { return len(number) <= maxGenerationDigits }

// fold returns text in lower case and without accents or trade marks.
func fold(text string) string {
	text = strings.ReplaceAll(text, "™", "") // It would decompose into letters.
	return strings.ToLower(keep(norm.NFKD.String(text), func(r rune) bool { return !unicode.Is(unicode.Mn, r) }))
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

package amount

import (
	"regexp"
	"strings"
)

// garbledNumber matches a number whose thousands separator, a no-break space or curly apostrophe,
// has turned into two or three other characters. That happens to a page that mixes encodings.
var garbledNumber = regexp.MustCompile(`\d(Â[\s\x{a0}]|â€.)\d{3}`)

// HasGarbledNumber reports whether a text has a number such as "1Â 299,50". Either half would pass for a price.
func HasGarbledNumber(text string) bool {
	return strings.ContainsAny(text, "Ââ") && garbledNumber.MatchString(text)
}

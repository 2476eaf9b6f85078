package amount

import "strings"

const (
	// groupDigits is the size of a group of thousands.
	groupDigits = 3
	// lakhDigits is the size of the middle groups in India's 1,23,456.
	lakhDigits = 2
)

// DecimalMark is the character before a number's decimals. The zero value is an unknown mark.
type DecimalMark string

// The decimal marks.
const (
	Point DecimalMark = "."
	Comma DecimalMark = ","
)

var dropSpaces = strings.NewReplacer(" ", "", "'", "")

// guessDecimal returns a number from free text as a plain decimal. Its last point or comma is taken for the decimal
// mark, unless that character is repeated or more likely groups thousands.
func guessDecimal(number string, threeDecimals bool) (string, bool) {
	number = dropSpaces.Replace(number)
	last := strings.LastIndexAny(number, ".,")
	if last < 0 {
		return number, true
	}
	whole, separator, fraction := number[:last], number[last:last+1], number[last+1:]
	if strings.Contains(whole, separator) || !threeDecimals && MayBeGrouped(number) {
		return ungroup(number)
	}
	whole, valid := ungroup(whole)
	return whole + "." + fraction, valid
}

// exactDecimal returns a number as a plain decimal, if it is well formed with the given decimal mark.
// Digits may be grouped by the other mark or by spaces, but not by both.
func exactDecimal(number string, mark DecimalMark) (string, bool) {
	whole, fraction, hasFraction := strings.Cut(number, string(mark))
	if !allDigits(fraction) {
		return "", false
	}
	if !allDigits(whole) {
		first := leadingDigits(whole)
		separator := whole[first : first+1]
		oneSeparator := strings.ContainsAny(separator, "., ") && allDigits(strings.ReplaceAll(whole, separator, ""))
		joined, valid := ungroup(whole)
		if !valid || !oneSeparator || !startsWithGroup(whole) {
			return "", false
		}
		whole = joined
	}
	if !hasFraction {
		return whole, true
	}
	return whole + "." + fraction, true
}

var unifySeparators = strings.NewReplacer(",", ".", " ", ".")

// ungroup joins thousands and lakhs, and refuses other patterns such as dates.
func ungroup(number string) (string, bool) {
	if number == "" {
		return "0", true
	}
	groups := strings.Split(unifySeparators.Replace(number), ".")
	for i := 1; i < len(groups); i++ {
		isLakh := len(groups[i]) == lakhDigits && i < len(groups)-1
		if len(groups[i]) != groupDigits && !isLakh {
			return "", false
		}
	}
	return strings.Join(groups, ""), true
}

// startsWithGroup reports whether a number's first digits could be the first group of thousands.
func startsWithGroup(number string) bool {
	digits := leadingDigits(number)
	return 1 <= digits && digits <= groupDigits && number[0] != '0'
}

// MayBeGrouped reports whether the one separator of a number, as in "1.299", could mark thousands.
func MayBeGrouped(number string) bool {
	lastGroup := leadingDigits(number) + 1
	return startsWithGroup(number) && len(number) == lastGroup+groupDigits && allDigits(number[lastGroup:])
}

// IsPlain reports whether text is a decimal as machines write it: digits and at most one point.
func IsPlain(text string) bool {
	whole, fraction, _ := strings.Cut(text, ".")
	return whole != "" && allDigits(whole) && allDigits(fraction)
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func allDigits(text string) bool { return leadingDigits(text) == len(text) }

// leadingDigits counts the digits at the start of text.
func leadingDigits(text string) int {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return i
		}
	}
	return len(text)
}

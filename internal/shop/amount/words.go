package amount

import (
	"slices"
	"strings"
	"time"
)

var freeWords = strings.Fields("free gratis grátis gratuit gratuito kostenlos zdarma бесплатно 無料 免费 무료")

func isFree(text string) bool {
	word := strings.TrimRight(text, "!. ")
	return slices.ContainsFunc(freeWords, func(free string) bool { return strings.EqualFold(word, free) })
}

// isYear reports whether a number ends a date such as "March 2019".
func isYear(before, number string) bool {
	if len(number) != len("2006") || !allDigits(number) {
		return false
	}
	before = strings.TrimRight(before, ", ")
	_, err := time.Parse("January", before[strings.LastIndexByte(before, ' ')+1:])
	return err == nil
}

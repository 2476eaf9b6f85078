package amount

import (
	"cmp"
	"strings"
	"unicode"
)

// Cell is an amount as a table cell spells it. One cell cannot show whether "1.234" has decimals or grouped thousands,
// so it keeps the value for each decimal mark.
type Cell struct {
	// Symbol is the text around the number, normally a currency's symbol or code. See [SymbolFits].
	Symbol string

	// withPoint and withComma are plain decimals. Each is empty if the number is malformed with that decimal mark.
	withPoint, withComma string
}

// unifySpaces turns the group separators that cannot be taken for a decimal mark into spaces.
var unifySpaces = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "'", " ", "’", " ")

// ParseCell reads a cell that holds one well-formed number, and perhaps a symbol. It refuses a negative number.
func ParseCell(text string) (Cell, bool) {
	first, last := strings.IndexFunc(text, isDigit), strings.LastIndexFunc(text, isDigit)
	if first < 0 {
		return Cell{}, false
	}
	before, number, after := text[:first], text[first:last+1], text[last+1:]

	// The point of ".99" is a decimal mark, and the point of "Rs.99" is not.
	prefix := strings.TrimRight(before, ".,")
	marks := before[len(prefix):]
	if len(marks) == 1 && strings.TrimRightFunc(prefix, unicode.IsLetter) == prefix {
		before = prefix
		number = "0" + marks + number
	}
	for _, noCents := range [...]string{",-", ".-", ",–", ".–"} {
		after = strings.TrimPrefix(after, noCents)
	}
	cell := Cell{Symbol: strings.TrimFunc(before+" "+after, isPadding)}
	if strings.ContainsAny(cell.Symbol, "-−–()") {
		return Cell{}, false
	}

	number = unifySpaces.Replace(number)
	var fitsPoint, fitsComma bool
	cell.withPoint, fitsPoint = exactDecimal(number, Point)
	cell.withComma, fitsComma = exactDecimal(number, Comma)
	return cell, fitsPoint || fitsComma
}

// DecimalMark returns the mark that the spelling proves, as "7,99" and "1.234.567" prove the comma.
// It returns "" if the number is well formed with both.
func (c Cell) DecimalMark() DecimalMark {
	switch {
	case c.withComma == "":
		return Point
	case c.withPoint == "":
		return Comma
	}
	return ""
}

// IsAmbiguous reports whether the value depends on the decimal mark, as in "1.234" and "1,234".
func (c Cell) IsAmbiguous() bool { return c.DecimalMark() == "" && c.withPoint != c.withComma }

// Decimal returns the value as a plain decimal. The mark matters only if the cell is ambiguous.
func (c Cell) Decimal(mark DecimalMark) string {
	if mark == Comma {
		return cmp.Or(c.withComma, c.withPoint)
	}
	return cmp.Or(c.withPoint, c.withComma)
}

func isPadding(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Bidi_Control, r) }

package extract

import (
	"strconv"
	"strings"

	"github.com/pricetide/pricetide/internal/shop/amount"
	"github.com/pricetide/pricetide/schemas"
)

// trimZeros drops a decimal's trailing zeros.
func trimZeros(decimal string) string {
	if !strings.Contains(decimal, ".") {
		return decimal
	}
	return strings.TrimSuffix(strings.TrimRight(decimal, "0"), ".")
}

// isZero reports whether a text has no digit but 0. It also holds for a text with no digits.
func isZero(text string) bool { return !strings.ContainsAny(text, "123456789") }

// isZeroAmount reports whether a text gives an amount, and that is zero or "free".
func isZeroAmount(text string) bool {
	if !isZero(text) {
		return false
	}
	_, found := amount.Parse(text, "")
	return found
}

// isWholeNumber reports whether a text is a plain number without a point.
func isWholeNumber(text string) bool { return amount.IsPlain(text) && !strings.Contains(text, ".") }

// shiftPoint divides a whole number by ten to the power of places: "1999" and 2 give "19.99".
func shiftPoint(whole string, places int) string {
	padded := strings.Repeat("0", max(places+1-len(whole), 0)) + whole
	point := len(padded) - places
	return padded[:point] + "." + padded[point:]
}

// fromMinorUnits writes a count of a currency's minor units as a decimal. Any other text gives zero.
func fromMinorUnits(count, currency string) string {
	minor, _ := strconv.ParseInt(count, 10, 64)
	return (&schemas.Money{Minor: minor, Currency: currency}).Decimal()
}

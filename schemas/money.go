package schemas

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/bojanz/currency"
)

const (
	// finestDigits is the most decimals that any currency has.
	finestDigits = 4
	// wholeDigits keeps every amount within ClickHouse's Decimal(18, 4).
	wholeDigits       = 14
	maxTenThousandths = 1e18 - 1
)

var powersOfTen = [...]int64{1, 10, 100, 1_000, 10_000}

// ParseMoney reads a plain decimal in major units, such as "184.99". Digits
// finer than the currency's minor unit are rounded half up.
func ParseMoney(amount, currencyCode string) (*Money, error) {
	code := strings.ToUpper(currencyCode)
	digits, err := currencyDigits(code)
	if err != nil {
		return nil, err
	}
	minor, err := parseDecimal(amount, digits)
	if err != nil {
		return nil, err
	}
	return &Money{Minor: minor, Currency: code}, nil
}

// ParseTarget reads a plain decimal in major units. The currency may be empty.
func ParseTarget(amount, currencyCode string) (*Target, error) {
	code := strings.ToUpper(currencyCode)
	if code != "" {
		if _, err := currencyDigits(code); err != nil {
			return nil, err
		}
	}
	value, err := parseDecimal(amount, finestDigits)
	if err != nil {
		return nil, err
	}
	return &Target{TenThousandths: value, Currency: code}, nil
}

// Decimal gives the amount in major units with all the currency's decimals, such as "18.50".
func (x *Money) Decimal() string {
	digits, _ := currency.GetDigits(x.GetCurrency())
	return formatDecimal(x.GetMinor(), int(digits))
}

// Decimal gives the amount in major units with no trailing zeros, such as "18.5".
func (x *Target) Decimal() string {
	padded := formatDecimal(x.GetTenThousandths(), finestDigits)
	return strings.TrimSuffix(strings.TrimRight(padded, "0"), ".")
}

// TenThousandths gives the amount on the scale of a Target.
func (x *Money) TenThousandths() int64 {
	digits, _ := currency.GetDigits(x.GetCurrency())
	return x.GetMinor() * powersOfTen[finestDigits-digits]
}

// Validate reports why x cannot be a price.
func (x *Money) Validate() error {
	digits, err := currencyDigits(x.GetCurrency())
	switch {
	case err != nil:
		return err
	case x.GetMinor() <= 0:
		return errors.New("a price must be above zero")
	case x.GetMinor() > maxAmount(digits):
		return fmt.Errorf("a price has at most %d digits before the point", wholeDigits)
	}
	return nil
}

// maxAmount gives the largest amount that is allowed, scaled by ten to the power of digits.
func maxAmount(digits int) int64 { return maxTenThousandths / powersOfTen[finestDigits-digits] }

func currencyDigits(code string) (int, error) {
	digits, known := currency.GetDigits(code)
	if !known || code == "" {
		return 0, fmt.Errorf("unknown currency %.20q: use an ISO 4217 code such as USD or EUR", code)
	}
	return int(digits), nil
}

// parseDecimal gives a positive amount scaled by ten to the power of digits.
func parseDecimal(amount string, digits int) (int64, error) {
	unsigned, negative := strings.CutPrefix(amount, "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	if all := whole + fraction; all == "" || strings.Trim(all, "0123456789") != "" {
		return 0, fmt.Errorf("%.40q is not an amount: write a decimal such as 19.99", amount)
	}
	whole = strings.TrimLeft(whole, "0")
	fraction += strings.Repeat("0", finestDigits+1) // Every digit that is kept, and one to round by.
	value, err := strconv.ParseInt("0"+whole+fraction[:digits], 10, 64)
	if err == nil && fraction[digits] >= '5' {
		value++
	}
	switch {
	case negative || value == 0:
		return 0, fmt.Errorf("%.40q is too small: an amount must be at least %s", amount, formatDecimal(1, digits))
	case err != nil || len(whole) > wholeDigits || value > maxAmount(digits):
		return 0, fmt.Errorf("%.40q is too large: an amount has at most %d digits before the point",
			amount, wholeDigits)
	}
	return value, nil
}

func formatDecimal(value int64, digits int) string {
	if digits == 0 {
		return strconv.FormatInt(value, 10)
	}
	return fmt.Sprintf("%d.%0*d", value/powersOfTen[digits], digits, value%powersOfTen[digits])
}

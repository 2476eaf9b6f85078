package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pricetide/pricetide/schemas"
)

// Amounts maps an ISO 4217 code to an amount in minor units.
type Amounts map[string]int64

// parseAmounts reads text such as "USD=50,EUR=45".
func parseAmounts(text string) (Amounts, error) {
	amounts := Amounts{}
	for _, pair := range splitList(text) {
		code, amount, found := strings.Cut(pair, "=")
		if !found {
			const advice = "write {USD: 50} in the file, USD=50 in the environment"
			return nil, fmt.Errorf("%.40q lacks a currency: %s", pair, advice)
		}
		money, err := schemas.ParseMoney(amount, code)
		if err != nil {
			return nil, err
		}
		amounts[money.GetCurrency()] = money.GetMinor()
	}
	return amounts, nil
}

// String returns the form that parseAmounts reads.
func (a Amounts) String() string {
	var pairs []string
	for _, code := range slices.Sorted(maps.Keys(a)) {
		money := &schemas.Money{Minor: a[code], Currency: code}
		pairs = append(pairs, code+"="+money.Decimal())
	}
	return strings.Join(pairs, ",")
}

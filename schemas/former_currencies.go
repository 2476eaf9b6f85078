package schemas

import "github.com/bojanz/currency"

// The euro has replaced these currencies, but shops still show them and price histories hold them.
func init() {
	currency.Register("BGN", currency.Definition{NumericCode: "975", Digits: 2})
	currency.Register("HRK", currency.Definition{NumericCode: "191", Digits: 2})
}

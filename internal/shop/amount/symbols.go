package amount

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bojanz/currency"
	textcurrency "golang.org/x/text/currency"
)

// currenciesBySymbol has, for each symbol in lower case, the currencies that it can mean.
var currenciesBySymbol = indexBySymbol(map[string]string{
	"AED": "د.إ درهم dh dhs aed", "ALL": "lek lekë", "AMD": "֏", "ARS": "$ ar$", "AUD": "$ a$ au$ aud$",
	"AZN": "₼",
	"BAM": "km", "BBD": "$", "BDT": "৳ tk", "BGN": "лв лева bgn", "BHD": "bd د.ب", "BMD": "$",
	"BND": "$", "BOB": "bs", "BRL": "r$", "BSD": "$", "BYN": "br руб р", "BZD": "$",
	"CAD": "$ c$ ca$ cad$ cdn$", "CHF": "fr sfr chf", "CLP": "$ clp$", "CNY": "¥ ￥ 元 cn¥ rmb",
	"COP": "$ col$", "CRC": "₡", "CZK": "kč kc czk",
	"DKK": "kr dkr dkk", "DOP": "$ rd$", "DZD": "د.ج دج",
	"EGP": "£ e£ ج.م جنيه", "EUR": "€ eur euro euros",
	"FJD": "$",
	"GBP": "£ ￡ gbp", "GEL": "₾", "GHS": "₵ gh₵", "GTQ": "q",
	"HKD": "$ hk$", "HRK": "kn hrk", "HUF": "ft huf",
	"IDR": "rp", "ILS": `₪ nis ש״ח ש"ח`, "INR": "₹ rs ₨ inr", "IQD": "د.ع", "ISK": "kr",
	"JMD": "$ j$", "JOD": "jd د.أ", "JPY": "¥ ￥ 円 jp¥",
	"KES": "ksh", "KGS": "сом", "KHR": "៛", "KRW": "₩ ￦ 원", "KWD": "kd د.ك", "KZT": "₸ тг тенге",
	"LAK": "₭", "LKR": "rs ₨ රු",
	"MAD": "درهم dh dhs", "MDL": "lei", "MKD": "ден мкд", "MNT": "₮", "MXN": "$ mx$", "MYR": "rm",
	"NAD": "$ n$", "NGN": "₦", "NOK": "kr nkr nok", "NPR": "rs ₨", "NZD": "$ nz$",
	"OMR": "ر.ع",
	"PEN": "s/", "PHP": "₱", "PKR": "rs ₨", "PLN": "zł zl pln", "PYG": "₲ gs",
	"QAR": "qr ر.ق ريال",
	"RON": "lei ron", "RSD": "din дин rsd", "RUB": "₽ руб р рублей rur",
	"SAR": "sr ر.س ريال", "SEK": "kr skr sek", "SGD": "$ s$ sg$",
	"THB": "฿ บาท", "TND": "dt د.ت", "TRY": "₺ tl", "TTD": "$ tt$", "TWD": "$ nt$ ntd 元", "TZS": "tsh",
	"UAH": "₴ грн uah", "UGX": "ush", "USD": "$ ＄ us$ u$s usd", "UYU": "$ $u", "UZS": "сум сўм",
	"VES": "bs", "VND": "₫ đ vnđ vnd đồng",
	"XAF": "fcfa cfa", "XCD": "$ ec$", "XOF": "fcfa cfa",
	"ZAR": "r",
})

// localOnlySymbols mostly mean something other than money, except in the country of their currency.
var localOnlySymbols = map[string]bool{"km": true, "q": true, "gs": true}

// defaultCurrencies resolve a shared symbol on a page that gives no other clue.
var defaultCurrencies = map[string]string{"$": "USD", "£": "GBP", "руб": "RUB"}

// columnSymbols may replace a code in a table's currency column, because each names one currency.
var columnSymbols = map[string]string{
	"€": "EUR", "£": "GBP", "₪": "ILS", "₹": "INR", "US$": "USD", "zł": "PLN", "Kč": "CZK",
}

func indexBySymbol(symbolsByCode map[string]string) map[string][]string {
	index := make(map[string][]string)
	for code, symbols := range symbolsByCode {
		for symbol := range strings.FieldsSeq(symbols) {
			index[symbol] = append(index[symbol], code)
		}
	}
	return index
}

// CurrencyOfSymbol returns the code for a symbol that names a currency without any context, such as "€", or else "".
func CurrencyOfSymbol(symbol string) string { return columnSymbols[symbol] }

// SymbolFits reports whether a [Cell]'s symbol is a way to write the currency. It keeps "$5" from being read as euros,
// and "5k" or "5%" from being read at all. Any symbol fits a missing or unknown currency, so that the caller reports
// the currency as the fault.
func SymbolFits(symbol, currencyCode string) bool {
	if symbol == "" || strings.EqualFold(symbol, currencyCode) {
		return true
	}
	unit, err := textcurrency.ParseISO(currencyCode)
	if err != nil {
		return currencyCode == "" || !currency.IsValid(currencyCode)
	}
	symbol = strings.Join(strings.Fields(strings.TrimSuffix(symbol, ".")), " ")
	if slices.Contains(currenciesBySymbol[strings.ToLower(symbol)], currencyCode) {
		return true
	}
	// For CAD these are "$", "C$", "CA$" and "$ CAD".
	sign := fmt.Sprint(textcurrency.NarrowSymbol(unit))
	spellings := []string{sign, currencyCode[:1] + sign, countryOf(currencyCode) + sign, sign + " " + currencyCode}
	return slices.ContainsFunc(spellings, func(spelling string) bool { return strings.EqualFold(spelling, symbol) })
}

// countryOf returns the country code with which an ISO 4217 code starts.
func countryOf(currencyCode string) string { return currencyCode[:2] }

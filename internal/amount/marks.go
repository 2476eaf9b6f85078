package amount

import "strings"

// marks gives, for each symbol in lower case, the currencies that it can stand for.
var marks = indexMarks(map[string]string{
	"AED": "د.إ درهم dh dhs", "AMD": "֏", "ARS": "$ ar$", "AUD": "$ a$ au$ aud$", "AZN": "₼",
	"BDT": "৳ tk", "BGN": "лв", "BHD": "bd د.ب", "BRL": "r$", "BYN": "br руб р",
	"CAD": "$ c$ ca$ cad$ cdn$", "CHF": "fr sfr", "CLP": "$ clp$", "CNY": "¥ ￥ 元 cn¥ rmb", "COP": "$ col$",
	"CRC": "₡", "CZK": "kč", "DKK": "kr dkr", "DOP": "$ rd$", "EGP": "£ e£ ج.م جنيه",
	"EUR": "€ eur euro euros", "GBP": "£ ￡ gbp", "GEL": "₾", "GHS": "₵ gh₵", "HKD": "$ hk$",
	"HUF": "ft", "IDR": "rp", "ILS": "₪ nis ש״ח", "INR": "₹ rs ₨", "ISK": "kr",
	"JOD": "jd د.أ", "JPY": "¥ ￥ 円 jp¥", "KES": "ksh", "KHR": "៛", "KRW": "₩ ￦ 원",
	"KWD": "kd د.ك", "KZT": "₸ тг тенге", "LAK": "₭", "LKR": "rs ₨ රු", "MAD": "درهم dh dhs",
	"MDL": "lei", "MNT": "₮", "MXN": "$ mx$", "MYR": "rm", "NGN": "₦",
	"NOK": "kr nkr", "NPR": "rs ₨", "NZD": "$ nz$", "OMR": "ر.ع", "PEN": "s/",
	"PHP": "₱", "PKR": "rs ₨", "PLN": "zł zl", "PYG": "₲", "QAR": "qr ر.ق ريال",
	"RON": "lei", "RSD": "din дин", "RUB": "₽ руб р рублей rur", "SAR": "sr ر.س ريال", "SEK": "kr skr",
	"SGD": "$ s$ sg$", "THB": "฿ บาท", "TND": "dt د.ت", "TRY": "₺ tl", "TWD": "$ nt$ ntd 元",
	"UAH": "₴ грн", "USD": "$ us$ u$s usd", "UYU": "$ $u", "VND": "₫ đ vnđ", "ZAR": "r",
})

// usualMeaning settles a shared symbol on a page that gives no other clue.
var usualMeaning = map[string]string{"$": "USD", "£": "GBP", "руб": "RUB"}

func indexMarks(byCurrency map[string]string) map[string][]string {
	index := make(map[string][]string)
	for code, symbols := range byCurrency {
		for symbol := range strings.FieldsSeq(symbols) {
			index[symbol] = append(index[symbol], code)
		}
	}
	return index
}

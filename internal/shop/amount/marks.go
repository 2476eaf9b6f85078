package amount

import "strings"

// marks gives, for each symbol in lower case, the currencies that it can stand for.
var marks = indexMarks(map[string]string{
	"AED": "د.إ درهم dh dhs aed", "AMD": "֏", "ARS": "$ ar$", "AUD": "$ a$ au$ aud$", "AZN": "₼",
	"BDT": "৳ tk", "BGN": "лв лева bgn", "BHD": "bd د.ب", "BRL": "r$", "BYN": "br руб р",
	"CAD": "$ c$ ca$ cad$ cdn$", "CHF": "fr sfr chf", "CLP": "$ clp$", "CNY": "¥ ￥ 元 cn¥ rmb", "COP": "$ col$",
	"CRC": "₡", "CZK": "kč kc czk", "DKK": "kr dkr dkk", "DOP": "$ rd$", "EGP": "£ e£ ج.م جنيه",
	"EUR": "€ eur euro euros", "GBP": "£ ￡ gbp", "GEL": "₾", "GHS": "₵ gh₵", "HKD": "$ hk$",
	"HUF": "ft huf", "IDR": "rp", "ILS": `₪ nis ש״ח ש"ח`, "INR": "₹ rs ₨ inr", "ISK": "kr",
	"JOD": "jd د.أ", "JPY": "¥ ￥ 円 jp¥", "KES": "ksh", "KHR": "៛", "KRW": "₩ ￦ 원",
	"KWD": "kd د.ك", "KZT": "₸ тг тенге", "LAK": "₭", "LKR": "rs ₨ රු", "MAD": "درهم dh dhs",
	"MDL": "lei", "MNT": "₮", "MXN": "$ mx$", "MYR": "rm", "NGN": "₦",
	"NOK": "kr nkr nok", "NPR": "rs ₨", "NZD": "$ nz$", "OMR": "ر.ع", "PEN": "s/",
	"PHP": "₱", "PKR": "rs ₨", "PLN": "zł zl pln", "PYG": "₲ gs", "QAR": "qr ر.ق ريال",
	"RON": "lei ron", "RSD": "din дин rsd", "RUB": "₽ руб р рублей rur", "SAR": "sr ر.س ريال", "SEK": "kr skr sek",
	"SGD": "$ s$ sg$", "THB": "฿ บาท", "TND": "dt د.ت", "TRY": "₺ tl", "TWD": "$ nt$ ntd 元",
	"UAH": "₴ грн uah", "USD": "$ ＄ us$ u$s usd", "UYU": "$ $u", "VND": "₫ đ vnđ vnd đồng", "ZAR": "r",
	"ALL": "lek lekë", "BAM": "km", "BOB": "bs", "DZD": "د.ج دج", "GTQ": "q", "HRK": "kn hrk", "IQD": "د.ع",
	"KGS": "сом", "MKD": "ден мкд", "TZS": "tsh", "UGX": "ush", "UZS": "сум сўм", "VES": "bs", "XAF": "fcfa cfa", "XOF": "fcfa cfa",
	"BBD": "$", "BMD": "$", "BND": "$", "BSD": "$", "BZD": "$", "FJD": "$", "JMD": "$ j$", "NAD": "$ n$", "TTD": "$ tt$", "XCD": "$ ec$",
})

// homeOnly are marks that mostly mean something else, and are money only where their currency is at home.
var homeOnly = map[string]bool{"km": true, "q": true, "gs": true}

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

package channel

import (
	"strings"
	"time"
	"unicode"

	"github.com/bojanz/currency"

	"github.com/pricetide/pricetide/schemas"
)

// maxLabelRunes keeps a shop's long title from pushing the price out of a subject line.
const maxLabelRunes = 100

var moneyFormat = currency.NewFormatter(currency.NewLocale("en"))

func seenAt(alert *schemas.Alert) string {
	return time.UnixMilli(alert.GetObservedAtMs()).UTC().Format("2 January 2006 at 15:04 MST")
}

func formatMoney(amount *schemas.Money) string {
	return formatAmount(amount.Decimal(), amount.GetCurrency())
}

func formatAmount(decimal, code string) string {
	amount, err := currency.NewAmount(decimal, code)
	if err != nil {
		return decimal + " " + label(code)
	}
	return moneyFormat.Format(amount)
}

// label makes a shop's text safe for a header, and short.
func label(text string) string { return clipRunes(oneLine(text), maxLabelRunes) }

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
}

func clipRunes(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}

package channel

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/bojanz/currency"

	"github.com/pricetide/pricetide/schemas"
)

// maxLabelRunes keeps a shop's long title from pushing the price out of a subject line.
const maxLabelRunes = 100

var moneyFormat = currency.NewFormatter(currency.NewLocale("en"))

// subject sums a message up in one line.
func subject(message *schemas.Message) string {
	alerts := message.GetAlerts()
	if len(alerts) == 1 {
		return headline(alerts[0])
	}
	return fmt.Sprintf("%s, and %d more", headline(alerts[0]), len(alerts)-1)
}

// plainText gives each notification a paragraph.
func plainText(message *schemas.Message) string {
	paragraphs := make([]string, len(message.GetAlerts()))
	for i, alert := range message.GetAlerts() {
		paragraphs[i] = paragraph(alert)
	}
	return strings.Join(paragraphs, "\n")
}

func headline(alert *schemas.Alert) string {
	item, price, previous := alert.GetItem(), alert.GetOffer().GetPrice(), alert.GetPreviousPrice()
	name := cmp.Or(label(item.GetTitle()), label(item.GetSku()), "An item you watch")
	if item.GetFlight() != nil {
		name = tripName(item.GetFlight())
	}
	now := formatAmount(price.Decimal(), price.GetCurrency())
	switch kind := alert.GetKind(); {
	case kind == schemas.AlertKind_ALERT_KIND_STORE_PAUSED:
		return fmt.Sprintf("Alerts from %s are paused", label(item.GetStore()))
	case kind == schemas.AlertKind_ALERT_KIND_STORE_RESUMED:
		return fmt.Sprintf("Alerts from %s have resumed", label(item.GetStore()))
	case kind == schemas.AlertKind_ALERT_KIND_PROVIDER_FAILING:
		return fmt.Sprintf("The fare provider %s refuses searches", label(item.GetStore()))
	case kind == schemas.AlertKind_ALERT_KIND_WATCH_FAILING:
		return name + " cannot be checked"
	case kind == schemas.AlertKind_ALERT_KIND_BACK_IN_STOCK:
		return fmt.Sprintf("%s is back in stock at %s", name, now)
	case kind == schemas.AlertKind_ALERT_KIND_BETTER_CLASS:
		return fmt.Sprintf("%s now comes as %s for %s", name, label(alert.GetOffer().GetFare().GetFareClass()), now)
	case previous.GetCurrency() == price.GetCurrency() && previous.GetMinor() > price.GetMinor():
		return fmt.Sprintf("%s dropped from %s to %s", name, formatAmount(previous.Decimal(), previous.GetCurrency()), now)
	}
	return fmt.Sprintf("%s is now %s", name, now)
}

func paragraph(alert *schemas.Alert) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s.\n", headline(alert))
	for line := range strings.Lines(alert.GetDetail()) {
		fmt.Fprintln(&text, oneLine(line))
	}
	if target := alert.GetTarget(); target != nil {
		code := cmp.Or(target.GetCurrency(), alert.GetOffer().GetPrice().GetCurrency())
		fmt.Fprintf(&text, "Your target is %s.\n", formatAmount(target.Decimal(), code))
	}
	if alert.GetOffer().GetFare() != nil {
		text.WriteString(fareLines(alert))
		return text.String()
	}
	if seller := label(alert.GetOffer().GetSeller()); seller != "" {
		fmt.Fprintf(&text, "Sold by %s.\n", seller)
	}
	fmt.Fprintf(&text, "Seen at %s on %s.\n", label(alert.GetItem().GetStore()), seenAt(alert))
	if link := oneLine(alert.GetItem().GetUrl()); link != "" {
		fmt.Fprintln(&text, link)
	}
	return text.String()
}

func seenAt(alert *schemas.Alert) string {
	return time.UnixMilli(alert.GetObservedAtMs()).UTC().Format("2 January 2006 at 15:04 MST")
}

func formatAmount(decimal, code string) string {
	amount, err := currency.NewAmount(decimal, code)
	if err != nil {
		return decimal + " " + label(code)
	}
	return moneyFormat.Format(amount)
}

// label makes a shop's text safe for a header, and short.
func label(text string) string {
	runes := []rune(oneLine(text))
	if len(runes) > maxLabelRunes {
		return string(runes[:maxLabelRunes-1]) + "…"
	}
	return string(runes)
}

func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
}

package match

import (
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// Import adds imported readings to an item's price history. The last of them becomes the current price only if it
// is newer than every live reading. An import never alerts.
func Import(item *state.ItemPrice, history *schemas.History) {
	readings := history.GetReadings()
	if newest := readings[len(readings)-1]; replacesCurrent(item, newest) {
		followCurrency(item, newest.GetOffer(), newest.GetObservedAtMs())
		item.Item = withLabels(item.GetItem(), history.GetItem())
		item.Previous = nil
		item.Current = &state.Quote{
			Offer:   newest.GetOffer(),
			SinceMs: newest.GetObservedAtMs(),
			Source:  schemas.Source_SOURCE_IMPORT,
		}
	}

	current := item.GetCurrent()
	currency := current.GetOffer().GetPrice().GetCurrency()
	for _, imported := range readings {
		atMs := imported.GetObservedAtMs()
		if imported.GetOffer().GetPrice().GetCurrency() == currency && atMs <= current.GetSinceMs() {
			addPoint(item, pointOf(atMs, imported.GetOffer()))
		}
	}
	addPoint(item, pointOf(current.GetSinceMs(), current.GetOffer()))
}

// replacesCurrent reports whether an imported reading becomes the current price.
// A live quote of the same offer is kept, since only a live quote can alert.
func replacesCurrent(item *state.ItemPrice, imported *schemas.Reading) bool {
	current := item.GetCurrent()
	isNewer := imported.GetObservedAtMs() > max(current.GetSinceMs(), item.GetSeenAtMs())
	isChange := imported.GetOffer().Hash() != current.GetOffer().Hash()
	return isNewer && (isChange || isImported(current))
}

func isImported(quote *state.Quote) bool { return quote.GetSource() == schemas.Source_SOURCE_IMPORT }

package plugin

import (
	"time"

	"github.com/pricetide/pricetide/internal/view/warehouse"
	"github.com/pricetide/pricetide/schemas"
)

// stepLine draws the changes between from and end. The first change may be older, and then gives the starting price.
// The line breaks off while the item is sold out, and for each day that is not among the known days.
func stepLine(changes []warehouse.Change, days []warehouse.Day, from, end time.Time) line {
	var (
		drawn   line
		current *schemas.Money
	)
	applyNext := func() {
		current = nil
		if changes[0].Offer.Buyable() {
			current = changes[0].Offer.GetPrice()
		}
		changes = changes[1:]
	}
	nextIsBefore := func(t time.Time) bool { return len(changes) > 0 && changes[0].ObservedAt.Before(t) }
	for nextIsBefore(from) {
		applyNext()
	}
	for i, today := range days {
		start := later(today.Date, from)
		midnight := today.Date.Add(day)
		for nextIsBefore(start) {
			applyNext()
		}
		// After a gap, the old price holds only if the day's first reading found it again.
		afterGap := i == 0 || days[i-1].Date.Add(day).Before(today.Date)
		if afterGap && current != nil && (start.After(today.Date) || samePrice(current, today.Open)) {
			drawn.add(start, current)
		}
		for nextIsBefore(midnight) {
			at := changes[0].ObservedAt
			applyNext()
			drawn.add(at, current)
		}
		if i == len(days)-1 || days[i+1].Date.After(midnight) {
			drawn.endSegment(midnight, end)
		}
	}
	return drawn
}

// dayLine draws one price for each day, and breaks off where a day is missing.
func dayLine(days []point, from, end time.Time) line {
	var drawn line
	for i, today := range days {
		drawn.add(later(today.at, from), today.price)
		if midnight := today.at.Add(day); i == len(days)-1 || days[i+1].at.After(midnight) {
			drawn.endSegment(midnight, end)
		}
	}
	return drawn
}

func samePrice(a, b *schemas.Money) bool {
	return a.GetMinor() == b.GetMinor() && a.GetCurrency() == b.GetCurrency()
}

package plugin

import (
	"time"

	"github.com/pricetide/pricetide/internal/view/warehouse"
	"github.com/pricetide/pricetide/schemas"
)

// stepLine draws changes from one time to another. The first change may be older, and is then carried in.
// The line breaks off while the item is sold out, and for each day that is not among the known days.
func stepLine(changes []warehouse.Change, days []warehouse.Day, from, end time.Time) line {
	var (
		drawn    line
		standing *schemas.Money
	)
	take := func() {
		if standing = nil; changes[0].Offer.Buyable() {
			standing = changes[0].Offer.GetPrice()
		}
		changes = changes[1:]
	}
	for len(changes) > 0 && changes[0].ObservedAt.Before(from) {
		take()
	}
	for i, today := range days {
		start, midnight := later(today.Date, from), today.Date.Add(day)
		for len(changes) > 0 && changes[0].ObservedAt.Before(start) {
			take()
		}
		// After a gap, the old price holds only if the day's first reading found it again.
		afterGap := i == 0 || days[i-1].Date.Add(day).Before(today.Date)
		if afterGap && standing != nil && (start.After(today.Date) || samePrice(standing, today.Open)) {
			drawn.add(start, standing)
		}
		for len(changes) > 0 && changes[0].ObservedAt.Before(midnight) {
			at := changes[0].ObservedAt
			take()
			drawn.add(at, standing)
		}
		if i == len(days)-1 || days[i+1].Date.After(midnight) {
			drawn.stop(midnight, end)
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
			drawn.stop(midnight, end)
		}
	}
	return drawn
}

// stop carries the last price on to the end, or to the midnight at which a gap begins if that comes first.
func (l *line) stop(midnight, end time.Time) {
	if end.After(midnight) {
		l.add(midnight, nil)
	} else if len(*l) > 0 {
		l.add(end, (*l)[len(*l)-1].price)
	}
}

func samePrice(a, b *schemas.Money) bool {
	return a.GetMinor() == b.GetMinor() && a.GetCurrency() == b.GetCurrency()
}

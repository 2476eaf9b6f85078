package plugin

import (
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"github.com/pricetide/pricetide/schemas"
)

const day = 24 * time.Hour

// point is a time at which a line takes a price. A nil price breaks the line off.
type point struct {
	at    time.Time
	price *schemas.Money
}

// line is a price over time. Its times ascend.
type line []point

// add appends a point. If the point is not later than the last one, it replaces the last one's price.
func (l *line) add(at time.Time, price *schemas.Money) {
	if last := len(*l) - 1; last >= 0 && !at.After((*l)[last].at) {
		(*l)[last].price = price
		return
	}
	*l = append(*l, point{at, price})
}

// frames gives a series for each currency of the line, since amounts in two must never be joined.
func (l line) frames(name, displayName string, labels data.Labels) data.Frames {
	var frames data.Frames
	drawn := map[string]bool{}
	for _, first := range l {
		code := first.price.GetCurrency()
		if first.price == nil || drawn[code] {
			continue
		}
		drawn[code] = true
		times, amounts := l.inCurrency(code)
		field := data.NewField(name, labels.Copy(), amounts).SetConfig(moneyConfig(first.price))
		field.Labels["currency"] = code
		field.Config.DisplayNameFromDS = displayName
		frames = append(frames, seriesFrame(times, field))
	}
	return frames
}

// inCurrency gives the line with nulls wherever it is not in the currency.
func (l line) inCurrency(code string) (times []time.Time, amounts []*float64) {
	add := func(at time.Time, value *float64) {
		times = append(times, at)
		amounts = append(amounts, value)
	}
	var last *float64
	for _, p := range l {
		var next *float64
		if p.price.GetCurrency() == code {
			next = new(amount(p.price))
		}
		breaksOff := next == nil && last != nil
		// Grafana draws no step towards a null, so the price needs a point just before it.
		if justBefore := p.at.Add(-time.Millisecond); breaksOff && justBefore.After(times[len(times)-1]) {
			add(justBefore, last)
		}
		if next != nil || breaksOff {
			add(p.at, next)
		}
		last = next
	}
	return times, amounts
}

// endSegment carries the last price on to end. If a gap begins at midnight before that, it breaks the line off there.
func (l *line) endSegment(midnight, end time.Time) {
	if end.After(midnight) {
		l.add(midnight, nil)
	} else if len(*l) > 0 {
		l.add(end, (*l)[len(*l)-1].price)
	}
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

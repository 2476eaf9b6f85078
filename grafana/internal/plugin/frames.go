package plugin

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"github.com/pricetide/pricetide/internal/view/warehouse"
	"github.com/pricetide/pricetide/schemas"
)

const day = 24 * time.Hour

// point is where a line takes a price, or breaks off if that is nil.
type point struct {
	at    time.Time
	price *schemas.Money
}

// line is a price over time. Its times ascend.
type line []point

// add appends a point, in place of the last if that is no earlier.
func (l *line) add(at time.Time, price *schemas.Money) {
	if last := len(*l) - 1; last >= 0 && !at.After((*l)[last].at) {
		(*l)[last].price = price
		return
	}
	*l = append(*l, point{at, price})
}

// frames gives a series for each currency of the line, since amounts in two must never be joined.
func (l line) frames(name, display string, labels data.Labels) data.Frames {
	var frames data.Frames
	drawn := map[string]bool{}
	for _, first := range l {
		code := first.price.GetCurrency()
		if first.price == nil || drawn[code] {
			continue
		}
		drawn[code] = true
		times, amounts := l.in(code)
		field := data.NewField(name, labels.Copy(), amounts).SetConfig(moneyConfig(first.price))
		field.Labels["currency"], field.Config.DisplayNameFromDS = code, display
		frames = append(frames, seriesFrame(times, field))
	}
	return frames
}

// in gives the line with nulls wherever it is not in the currency.
func (l line) in(code string) (times []time.Time, amounts []*float64) {
	var last *float64
	for _, p := range l {
		var next *float64
		if p.price.GetCurrency() == code {
			next = new(amount(p.price))
		}
		// Grafana draws no step towards a null, so the price needs a point just before it.
		if before := p.at.Add(-time.Millisecond); next == nil && last != nil && before.After(times[len(times)-1]) {
			times, amounts = append(times, before), append(amounts, last)
		}
		if next != nil || last != nil {
			times, amounts = append(times, p.at), append(amounts, next)
		}
		last = next
	}
	return times, amounts
}

func amount(price *schemas.Money) float64 { return float64(price.TenThousandths()) / 10_000 }

// moneyConfig shows amounts in the currency of the example. Grafana's own currency units would show 1299 as 1.30K.
func moneyConfig(example *schemas.Money) *data.FieldConfig {
	_, fraction, _ := strings.Cut(example.Decimal(), ".")
	return (&data.FieldConfig{Unit: "suffix: " + example.GetCurrency()}).SetDecimals(uint16(len(fraction)))
}

// seriesFrame is one series in the form that panels, expressions and alert rules all read.
func seriesFrame(times []time.Time, values *data.Field) *data.Frame {
	return data.NewFrame("", data.NewField("time", nil, times), values).SetMeta(seriesMeta())
}

func seriesMeta() *data.FrameMeta {
	return &data.FrameMeta{Type: data.FrameTypeTimeSeriesMulti, TypeVersion: data.FrameTypeVersion{0, 1}}
}

// orNoData gives, for no series, the one frame without fields by which Grafana knows that.
func orNoData(frames data.Frames) data.Frames {
	if len(frames) == 0 {
		return data.Frames{data.NewFrame("").SetMeta(seriesMeta())}
	}
	return frames
}

func table(fields ...*data.Field) data.Frames {
	return data.Frames{data.NewFrame("", fields...).SetMeta(&data.FrameMeta{Type: data.FrameTypeTable, PreferredVisualization: data.VisTypeTable})}
}

func column[Row, Value any](name string, rows []Row, value func(Row) Value) *data.Field {
	values := make([]Value, len(rows))
	for i, row := range rows {
		values[i] = value(row)
	}
	return data.NewField(name, nil, values)
}

// idOf gives an id as text, because JavaScript's numbers would round it.
func idOf(item warehouse.Item) string { return strconv.FormatUint(item.ID, 10) }

func nameOf(item warehouse.Item) string { return cmp.Or(item.Title, item.SKU, item.URL, idOf(item)) }

func labelsOf(item warehouse.Item) data.Labels {
	return data.Labels{"item": idOf(item), "store": item.Store}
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

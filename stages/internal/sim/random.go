package sim

import (
	"math"
	"math/rand/v2"
	"time"
)

type dice struct{ *rand.Rand }

func (d dice) chance(p float64) bool { return d.Float64() < p }

func (d dice) between(low, high float64) float64 { return low + (high-low)*d.Float64() }

// scaleBetween makes each order of magnitude as likely as another.
func (d dice) scaleBetween(low, high float64) float64 { return low * math.Pow(high/low, d.Float64()) }

func (d dice) duration(least, most time.Duration) time.Duration {
	return time.Duration(d.between(float64(least), float64(most))).Truncate(time.Second)
}

// spans gives stretches that never overlap, at a daily rate that triples in the sale week.
func (d dice) spans(perDay float64, shortest, longest time.Duration) []span {
	const saleWeekBustle = 3
	var spans []span
	for at := moment(0); ; {
		at += time.Duration(min(d.ExpFloat64()/(perDay*saleWeekBustle)*float64(day), float64(horizon))).Truncate(time.Second) + time.Second
		if at >= horizon {
			return spans
		}
		if at >= week || d.IntN(saleWeekBustle) == 0 {
			spans = append(spans, span{at, at + d.duration(shortest, longest)})
			at = spans[len(spans)-1].to
		}
	}
}

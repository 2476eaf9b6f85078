package sim

import (
	"math"
	"math/rand/v2"
	"time"
)

// The streams of draws. Each is independent, so more draws from one do not change the others.
const (
	// worldStream invents the shops, prices, faults and watches.
	worldStream = iota
	// trackerStream picks the items that the guard probes.
	trackerStream
	// extrasStream invents page events, flapping prices, dead links, households and routes.
	extrasStream
)

// saleWeekFactor is how much more often things happen in the sale week.
const saleWeekFactor = 3

// random is one stream of draws.
type random struct{ *rand.Rand }

func newRandom(seed, stream uint64) random { return random{rand.New(rand.NewPCG(seed, stream))} }

// interval is a range to draw a number from.
type interval struct{ low, high float64 }

// frequency says how often something happens in the quiet week, and how long it lasts.
type frequency struct {
	perDay            float64
	shortest, longest time.Duration
}

func (r random) chance(p float64) bool { return r.Float64() < p }

func (r random) coin() bool { return r.chance(0.5) }

func (r random) uniform(in interval) float64 { return in.low + (in.high-in.low)*r.Float64() }

// logUniform makes each order of magnitude as likely as another.
func (r random) logUniform(in interval) float64 {
	return in.low * math.Pow(in.high/in.low, r.Float64())
}

// duration gives a whole number of seconds.
func (r random) duration(least, most time.Duration) time.Duration {
	return time.Duration(r.uniform(interval{float64(least), float64(most)})).Truncate(time.Second)
}

// spanFrom gives a span of a random length.
func (r random) spanFrom(from moment, shortest, longest time.Duration) span {
	return span{from, from + r.duration(shortest, longest)}
}

// spans gives every time that something happens. The spans never overlap.
func (r random) spans(f frequency) []span {
	var spans []span
	for at := moment(0); ; {
		// Times are drawn at the rate of the sale week, and then thinned out in the quiet week.
		gap := r.ExpFloat64() / (f.perDay * saleWeekFactor) * float64(day)
		at += time.Duration(min(gap, float64(horizon))).Truncate(time.Second) + time.Second
		if at >= horizon {
			return spans
		}
		if at >= week || r.IntN(saleWeekFactor) == 0 {
			next := r.spanFrom(at, f.shortest, f.longest)
			spans = append(spans, next)
			at = next.to
		}
	}
}

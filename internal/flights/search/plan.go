package search

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"slices"

	"github.com/pricetide/pricetide/internal/flights/fare"
)

// Trip is what one request to a provider asks for: a day for each leg.
type Trip struct {
	Currency string     `json:"currency"`
	Days     []fare.Day `json:"days"`
}

// Equal reports whether two trips are the same.
func (t Trip) Equal(other Trip) bool {
	return t.Currency == other.Currency && slices.Equal(t.Days, other.Days)
}

// Plan gives up to limit different trips: all if they fit, otherwise a sample. Up to a third of it is
// the cheapest known trips and their neighbours. The rest continues a rotation from turn, which spreads
// evenly over the dates and reaches every trip before it repeats one.
func Plan(searches []Search, cheapest []Trip, turn uint64, limit int) (trips []Trip, nextTurn uint64) {
	planned := map[string]bool{}
	add := func(trip Trip) {
		if key := fmt.Sprint(trip); !planned[key] {
			planned[key], trips = true, append(trips, trip)
		}
	}
	for _, trip := range neighbourhood(cheapest) {
		if len(trips) < (limit+1)/3 && slices.IsSorted(trip.Days) && Covers(searches, trip) {
			add(trip)
		}
	}
	all := number(searches)
	stride := strideFor(all.count)
	for left := all.count; left > 0 && len(trips) < limit; left-- {
		high, low := bits.Mul64(turn, stride)
		turn++
		add(all.trip(bits.Rem64(high, low, all.count)))
	}
	return trips, turn
}

// neighbourhood gives trips, and then each of them a day later and earlier.
func neighbourhood(trips []Trip) []Trip {
	var near []Trip
	for _, shift := range []fare.Day{0, 1, -1} {
		for _, trip := range trips {
			trip.Days = slices.Clone(trip.Days)
			for leg := range trip.Days {
				trip.Days[leg] += shift
			}
			near = append(near, trip)
		}
	}
	return near
}

// strideFor gives a step that visits each of count numbers once. Near the golden section, every stretch of visits is spread evenly.
func strideFor(count uint64) uint64 {
	stride := max(uint64(float64(count)/math.Phi), 1)
	for count > 1 && new(big.Int).GCD(nil, nil, new(big.Int).SetUint64(stride), new(big.Int).SetUint64(count)).Uint64() != 1 {
		stride++
	}
	return stride
}

// numbering gives each trip a number without listing them, as six legs can make 10^15.
type numbering struct {
	searches []Search
	starts   []uint64 // The number of each search's first trip.
	count    uint64
}

func number(searches []Search) numbering {
	var n numbering
	for _, s := range searches {
		if trips := waysOf(s.Dates).from(0, 0); trips > 0 && trips < math.MaxInt64-n.count {
			n.searches, n.starts, n.count = append(n.searches, s), append(n.starts, n.count), n.count+trips
		}
	}
	return n
}

func (n numbering) trip(index uint64) Trip {
	at, exact := slices.BinarySearch(n.starts, index)
	if !exact {
		at--
	}
	index -= n.starts[at]
	w := waysOf(n.searches[at].Dates)
	days := make([]fare.Day, w.dates.Legs())
	var day fare.Day
	for leg := range days {
		first, _ := w.dates.Leg(leg)
		for day = max(day, first); index >= w.from(leg+1, day); day++ {
			index -= w.from(leg+1, day)
		}
		days[leg] = day
	}
	return Trip{Currency: n.searches[at].Currency, Days: days}
}

// ways counts the ways to finish a trip with its legs in order.
type ways struct {
	dates  fare.Ranges
	counts [][]uint64 // By leg, then by day within its range.
}

func waysOf(dates fare.Ranges) ways {
	w := ways{dates: dates, counts: make([][]uint64, dates.Legs())}
	for leg := dates.Legs() - 1; leg >= 0; leg-- {
		first, last := dates.Leg(leg)
		w.counts[leg] = make([]uint64, last-first+1)
		for day := last; day >= first; day-- {
			w.counts[leg][day-first] = w.from(leg, day+1) + w.from(leg+1, day)
		}
	}
	return w
}

// from counts the ways to fly a leg on or after a day, and then the remaining legs.
func (w ways) from(leg int, day fare.Day) uint64 {
	if leg == w.dates.Legs() {
		return 1
	}
	first, last := w.dates.Leg(leg)
	if day > last {
		return 0
	}
	return w.counts[leg][max(day-first, 0)]
}

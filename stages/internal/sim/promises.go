package sim

import (
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
)

// The scorer has the product's promises written out for itself, so that a fault in the rules cannot excuse itself.
const (
	// promisedHold is the longest that a plausible fall waits to be confirmed.
	promisedHold = 30 * time.Minute
	// promisedRise is how long a rise takes to count.
	promisedRise = 10 * time.Minute
	// promisedDelivery is the time from a confirmed drop to its message.
	promisedDelivery = 2 * time.Minute
	promisedDebounce = 4 * time.Hour
	promisedGap      = 10 * time.Minute
	// promisedCap is the most messages to a user in a day. The rest wait until promisedMorning on the next.
	promisedCap     = 6
	promisedMorning = 8 * time.Hour
	// promisedRate is the most requests to a shop in a second.
	promisedRate = 5
	// promisedHistory is how long a product must have been tracked for every rule of a drop to apply, with a margin.
	promisedHistory = 3*day + 3*time.Hour
)

// The promised thresholds, each as a percentage of an earlier price or of a target.
const (
	// A watch fires again at refirePercent of its last alert's price, and re-arms at rearmPercent.
	refirePercent = 98
	rearmPercent  = 102
	// A price under bigDropPercent is a drop for every watch without a target.
	bigDropPercent = 90
	// A fall to plausiblePercent or less may be held for longer than promisedHold.
	plausiblePercent = 20
)

// isUnder reports whether a price is less than a percentage of another.
func isUnder(price, percent, of int64) bool { return price*100 < of*percent }

// isOver reports whether a price is more than a percentage of another.
func isOver(price, percent, of int64) bool { return price*100 > of*percent }

// isRearmedBy reports whether a rise to a price lets a watch fire again for the deal that it was alerted of.
func (w watch) isRearmedBy(price, alerted int64) bool {
	if w.target == anyDrop {
		return !isUnder(price, rearmPercent, alerted)
	}
	return !isUnder(price, rearmPercent, w.target)
}

// Failures names the promises that our tracker broke.
func (r Result) Failures() []string {
	var broken []string
	expect := func(isKept bool, failure string) {
		if !isKept {
			broken = append(broken, failure)
		}
	}
	s := r.Ours
	for _, tier := range s.Tiers {
		expect(caught(tier) >= 90, "under 90% of a tier's deals were caught")
	}
	expect(caught(s.Tiers[:]...) > caught(r.Naive.Tiers[:]...), "the naive tracker caught as many deals")
	expect(s.Tiers[polling.Hot].delay(50) <= 15*time.Minute, "the median delay of hot items is over 15 minutes")
	expect(s.Missed*100_000 < s.Owed, "1 in 100,000 owed deals, or more, was not told")
	expect(s.SlowFalls == 0, "a fall of under 80% waited over 30 minutes")
	expect(sum(s.GlitchesAlerted)*20 <= sum(s.GlitchesRead), "over 5% of the glitches read were told")
	expect(s.MisreadsAlerted*10_000 <= s.MisreadsRead, "over 1 in 10,000 misread prices was told without a warning")
	expect(s.SoldOut == 0, "a sold-out item was told")
	expect(s.Swapped == 0, "another product's price was told")
	expect(s.Repeated == 0, "a deal was told twice")
	expect(s.FalsePauses == 0, "a sound store was paused")
	expect(s.daily(s.QuietFetches) <= 1_300_000, "the quiet week took over 1.3 million fetches a day")
	expect(s.PeakRate <= promisedRate, "a store was over its budget")
	return slices.Compact(broken)
}

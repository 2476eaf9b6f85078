package polling

import (
	"math/bits"
	"time"
)

// stepsToPhase is the most checks that an item needs to reach its phase.
// No wait is therefore shortened by more than a fifth of the gap.
const stepsToPhase = 5

// phasedWait returns a wait of 0.8 to 1.0 gaps that moves an item's checks to the item's phase and keeps
// them there. Items that were added together thus spread out. Random jitter would do that too, but would
// either add checks for ever or let a daily item skip a day.
func phasedWait(itemID uint64, from time.Time, gap time.Duration) time.Duration {
	late := (time.Duration(from.UnixNano())%gap - phase(itemID, gap) + gap) % gap
	steps := late*stepsToPhase/gap + 1
	return gap - late/steps
}

// phase returns an item's own point within a gap. Fibonacci hashing spreads even consecutive ids evenly.
func phase(itemID uint64, gap time.Duration) time.Duration {
	const goldenRatio = 0x9E3779B97F4A7C15
	offset, _ := bits.Mul64(itemID*goldenRatio, uint64(gap))
	return time.Duration(offset)
}

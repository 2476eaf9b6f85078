package polling

import (
	"math/bits"
	"time"
)

// lockSteps is the most checks an item needs to reach its phase. No wait is cut
// by more than one such part of the gap.
const lockSteps = 5

// phasedWait gives a wait of 0.8 to 1.0 gaps that moves an item to its own
// point within the gap and keeps it there. Random jitter would either add
// checks for ever or let a daily item skip a day.
func phasedWait(itemID uint64, from time.Time, gap time.Duration) time.Duration {
	late := (time.Duration(from.UnixNano())%gap - phase(itemID, gap) + gap) % gap
	steps := late*lockSteps/gap + 1
	return gap - late/steps
}

// phase spreads ids evenly over a gap, consecutive ones too (Fibonacci hashing).
func phase(itemID uint64, gap time.Duration) time.Duration {
	const goldenRatio = 0x9E3779B97F4A7C15
	offset, _ := bits.Mul64(itemID*goldenRatio, uint64(gap))
	return time.Duration(offset)
}

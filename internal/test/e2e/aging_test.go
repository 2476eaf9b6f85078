package e2e

import (
	"flag"
	"testing"
)

var years = flag.Int("years", 1, "age the stack of TestAging through this many years")

// allowance is by how much a stack may have grown since its first half-year.
//
// A deleted account leaves its bare id for good, once in Redis and once in a topic, so that its name is never given
// out again. Beyond that, half-years differ a little, as ids fall into other partitions. Anything else that was kept
// for each visitor, shop, route, watch or session would add twice the count that is left for this.
func allowance(halves int) (count, size int) {
	const bytesPerID, noiseCount, noiseBytes = 64, busyMonths * visitors / 2, 2 << 10
	deleted := halves * busyMonths * visitors
	return deleted + noiseCount, deleted*bytesPerID + noiseBytes
}

// TestAging lives through years of the same two seasons, on default settings, with a restart every month.
// Whatever is in use is the same at the end of each half-year, so whatever has grown by then is a leak.
func TestAging(t *testing.T) {
	t.Parallel()
	h := newHousehold(t)
	first := h.halfYear()
	for halves := 1; halves < 2**years; halves++ {
		count, size := allowance(halves)
		growth := h.halfYear().growthSince(first, count, size)
		// On a slow machine, a month's run may have been too short for a clean-up. A leak outlasts any wait.
		for extra := 0; growth != "" && extra < quietMonths; extra++ {
			growth = h.quietMonth().growthSince(first, count, size)
		}
		if growth != "" {
			t.Fatalf("the stack does not level off:\n%s", growth)
		}
	}
	h.checkClocks()
	h.checkNobodyWasToldTwice()
}

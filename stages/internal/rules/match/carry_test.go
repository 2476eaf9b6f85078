package match

import (
	"testing"

	"github.com/pricetide/pricetide/schemas"
)

func TestDropOutlivesADeeperOne(t *testing.T) {
	const big = ReasonBigDrop
	one := func(steps ...step) timeline { return timeline{targets: []int64{anyDrop}, steps: steps} }
	playAll(t, map[string]timeline{
		"sent if neither was": one(step{minor: 40000}, step{hour: 1, minor: 30000, paused: true, want: ReasonStorePaused},
			step{hour: 2, minor: 20000, paused: true, want: ReasonStorePaused}, step{hour: 3, minor: 30000, want: big}),
		"not sent twice": one(step{minor: 40000}, step{hour: 1, minor: 30000, want: big},
			step{hour: 6, minor: 20000, want: big}, step{hour: 12, minor: 30000}),
	})
}

func TestDiscardedPriceLeavesAnItemSoldOut(t *testing.T) {
	timeline{targets: []int64{10000}, steps: []step{
		{minor: 9000, paused: true, want: ReasonStorePaused},
		{hour: 1, minor: 90, stock: soldOut, verdict: schemas.Verdict_VERDICT_QUARANTINED},
		{hour: 1, minor: 90, stock: soldOut, verdict: schemas.Verdict_VERDICT_DISCARDED},
		{hour: 2, minor: 9000, verdict: seenAgain, want: ReasonTargetMet},
	}}.play(t)
}

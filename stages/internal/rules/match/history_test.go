package match

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/test/proptest"
)

func TestTrimmingKeepsLowsAndPeaks(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		maxGap := rapid.Int64Range(1, lowWindowMs/100).Draw(t, "gap")
		sellers := rapid.Uint32Range(1, 3).Draw(t, "sellers")
		item, all, atMs := &state.ItemPrice{}, []*state.Point{}, int64(0)
		for range 2 * maxHistory {
			atMs += 1 + random.Int64N(maxGap)
			point := &state.Point{AtMs: atMs, Minor: max(random.Int64N(1100)-100, 0), Seller: random.Uint32N(sellers)}
			all = append(all, point)
			addPoint(item, proto.CloneOf(point))
		}
		if len(item.GetHistory()) > maxHistory || len(item.GetPeaks()) > maxPeaks {
			t.Fatalf("%d points and %d peaks", len(item.GetHistory()), len(item.GetPeaks()))
		}
		now := &state.Point{AtMs: atMs + 1}
		if got, want := defaults.statsBefore(item.GetHistory(), now).low, defaults.statsBefore(all, now).low; got > want || got == 0 {
			t.Fatalf("the low is %d, want %d or less", got, want)
		}
		for _, alerted := range all {
			got, want := max(peakSince(item, alerted.GetAtMs()), alerted.GetMinor()), highestSince(all, alerted.GetAtMs())
			if alerted.GetMinor() != 0 && got != want {
				t.Fatalf("the peak since %v is %d, want %d", alerted, got, want)
			}
		}
	})
}

func TestALongDeclineKeepsItsHighestPeak(t *testing.T) {
	item := &state.ItemPrice{}
	for i := range int64(3 * maxPeaks) {
		addPoint(item, &state.Point{AtMs: i * lowWindowMs, Minor: 1000 - i})
	}
	if got := peakSince(item, 0); got != 1000 || len(item.GetPeaks()) != maxPeaks {
		t.Errorf("got %d among %d peaks", got, len(item.GetPeaks()))
	}
}

func TestImportsGiveOneHistoryInAnyOrder(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		steps := rapid.SliceOfNDistinct(rapid.Custom(func(t *rapid.T) step {
			return step{hour: rapid.IntRange(0, 2000).Draw(t, "hour"), minor: rapid.Int64Range(1, 3).Draw(t, "minor"), imported: true}
		}), 1, 20, func(s step) int { return s.hour }).Draw(t, "steps")
		got, want := &state.ItemPrice{}, &state.ItemPrice{}
		for _, s := range slices.Concat(steps, steps) {
			s.apply(got)
		}
		slices.SortFunc(steps, func(a, b step) int { return cmp.Compare(a.hour, b.hour) })
		for _, s := range steps {
			s.apply(want)
		}
		if !proto.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

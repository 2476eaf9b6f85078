package polling

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/test/proptest"
)

const s, m, h = time.Second, time.Minute, time.Hour

var (
	defaults = Defaults()
	epoch    = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
)

func TestGapsStayBetweenFloorAndCeiling(t *testing.T) {
	type gaps struct{ start, floor, ceiling, hot, warm time.Duration }
	for _, want := range []struct {
		givenFloor time.Duration
		gaps
	}{
		{15 * m, gaps{start: h, floor: 15 * m, ceiling: 24 * h, hot: 15 * m, warm: 2 * h}},
		{15 * m, gaps{start: s, floor: s, ceiling: s, hot: s, warm: s}},
		{3 * h, gaps{start: 3 * h, floor: 3 * h, ceiling: 24 * h, hot: 3 * h, warm: 3 * h}},
	} {
		cfg := config.Default()
		cfg.Polling.Floor = want.givenFloor
		cfg.Polling.Ceiling = want.ceiling
		r := New(cfg)
		if got := (gaps{r.Start, r.Floor, r.Ceiling, r.Hot, r.Warm}); got != want.gaps {
			t.Errorf("with a floor of %v, the gaps are %+v, want %+v", want.givenFloor, got, want.gaps)
		}
	}
}

func TestTier(t *testing.T) {
	for demand, want := range map[Demand]Tier{
		{Watchers: 101}: Hot, {NearTargets: 10}: Hot,
		{Watchers: 100}: Warm, {Watchers: 11}: Warm, {NearTargets: 1}: Warm, {StoreItems: 499}: Warm,
		{Watchers: 10}: Cold, {StoreItems: 500}: Cold,
	} {
		if got := demand.Tier(); got != want {
			t.Errorf("%+v is tier %d, want %d", demand, got, want)
		}
	}
	if from, to := Near(1000); from != 950 || to != 999 {
		t.Errorf("near 1000 is %d to %d, want 950 to 999", from, to)
	}
}

func TestGapAdapts(t *testing.T) {
	for _, test := range []struct {
		gap     time.Duration
		finding Finding
		tier    Tier
		want    time.Duration
	}{
		{0, First, Cold, h}, {0, First, Hot, 15 * m},
		{h, Same, Cold, 90 * m}, {20 * h, Same, Cold, 24 * h}, {20 * h, Same, Warm, 2 * h},
		{h, Changed, Cold, 30 * m}, {20 * m, Changed, Cold, 15 * m},
		{3 * h, Failed, Cold, 3 * h},
	} {
		if got, _ := defaults.Next(Pace{Gap: test.gap}, Check{At: epoch, Finding: test.finding, Tier: test.tier, ColdGap: 24 * h}); got.Gap != test.want {
			t.Errorf("%+v: the gap is %v", test, got.Gap)
		}
	}
}

func TestRetriesGrowUpToTheGap(t *testing.T) {
	for failures, want := range map[int]time.Duration{0: m, 1: 4 * m, 2: 16 * m, 1000: phasedWait(1, epoch, h)} {
		pace, due := defaults.Next(Pace{Gap: h, Failures: failures}, Check{ItemID: 1, At: epoch, ColdGap: h})
		if due.Sub(epoch) != want || pace.Failures != failures+1 {
			t.Errorf("after %d failures: %+v and a wait of %v, want %v", failures, pace, due.Sub(epoch), want)
		}
	}
}

func TestWaitsSettleOnTheGap(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		id := rapid.Uint64().Draw(t, "id")
		gap := time.Duration(rapid.Int64Range(1, 86_400).Draw(t, "seconds")) * s
		at := epoch.Add(time.Duration(rapid.Int64Range(0, int64(24*h)).Draw(t, "start")))
		for check := range 2 * stepsToPhase {
			wait := phasedWait(id, at, gap)
			if wait > gap || wait < gap*4/5 || (check >= stepsToPhase && wait != gap) {
				t.Fatalf("wait %d is %v with a gap of %v", check, wait, gap)
			}
			at = at.Add(wait)
		}
	})
}

func TestPhasesAreEven(t *testing.T) {
	perMinute := make([]int, 60)
	for id := range uint64(6000) {
		perMinute[phase(id, h)/m]++
	}
	if slices.Min(perMinute) < 90 || slices.Max(perMinute) > 110 {
		t.Errorf("checks a minute: %v", perMinute)
	}
}

func BenchmarkNext(b *testing.B) {
	pace, at := Pace{}, epoch
	for id := uint64(0); b.Loop(); id++ {
		pace, _ = defaults.Next(pace, Check{ItemID: id, At: at, Finding: Finding(id % 4)})
	}
}

func TestAConfirmationIsRetriedPromptlyThroughAnOutage(t *testing.T) {
	for failures, isPrompt := range map[int]bool{5: true, urgentRetries - 1: true, urgentRetries: false} {
		_, due := defaults.Next(Pace{Gap: 24 * h, Failures: failures}, Check{At: epoch, Urgent: true, ColdGap: 24 * h})
		if wait := due.Sub(epoch); (wait == 15*m) != isPrompt {
			t.Errorf("after %d failures, the wait is %v", failures, wait)
		}
	}
}

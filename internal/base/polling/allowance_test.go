package polling

import (
	"fmt"
	"maps"
	"testing"
	"time"
)

func cold(items int) Load { return Load{Items: [Hot + 1]int{Cold: items}} }

func TestAHouseholdIsCheckedFarMoreOftenThanALargeInstallation(t *testing.T) {
	household := map[string]Load{"own": {Items: [Hot + 1]int{Warm: 2}}}
	if gap := defaults.Cap(Warm, defaults.Plan(household).ColdGap("own")); gap != 30*m {
		t.Errorf("a household's gap is %v", gap)
	}
	large := map[string]Load{}
	for store := range 100 {
		large[fmt.Sprint(store)] = cold(4_000)
	}
	gap := defaults.Cap(Cold, defaults.Plan(large).ColdGap("0"))
	if daily := 400_000 * float64(24*h) / float64(gap); daily > 1_300_000 || daily < 1_100_000 {
		t.Errorf("a gap of %v takes %.0f checks a day", gap, daily)
	}
}

func TestAStoreThatCannotBearMoreLeavesItsShareToOthers(t *testing.T) {
	slow := cold(400)
	slow.CrawlDelay = 10 * s
	plan := defaults.Plan(map[string]Load{"huge": cold(1_000_000), "large": cold(30_000), "slow": slow, "small": cold(600)})
	for store, want := range map[string][2]time.Duration{
		"huge": {24 * h, 24 * h}, "large": {110 * m, 150 * m}, "slow": {67 * m, 90 * m}, "small": {30 * m, 30 * m},
	} {
		if gap := defaults.Cap(Cold, plan.ColdGap(store)); gap < want[0] || gap > want[1] {
			t.Errorf("the gap at %s is %v, want %v", store, gap, want)
		}
	}
}

func TestExpeditingTakesHotItemsAtOnceAndPacesTheRest(t *testing.T) {
	got := maps.Collect(defaults.Expedite(epoch, []QueuedItem{{1, Cold}, {2, Warm}, {3, Hot}, {4, Cold}, {5, Hot}}))
	for id, want := range map[uint64]int64{3: 0, 5: 0, 2: 800, 1: 1200, 4: 1600} {
		if wait := got[id].Sub(epoch); wait.Milliseconds() != want {
			t.Errorf("item %d waits %v", id, wait)
		}
	}
}

func TestAStoreInSeasonIsCheckedTwiceAsOftenWithinItsRate(t *testing.T) {
	loads := map[string]Load{"small": cold(2_000), "large": cold(30_000)}
	for store := range 10 {
		loads[fmt.Sprint(store)] = cold(10_000)
	}
	usual := defaults.Plan(loads).ColdGap("small")
	for _, store := range []string{"small", "large"} {
		loads[store] = Load{Items: loads[store].Items, InSeason: true}
	}
	plan := defaults.Plan(loads)
	if small, large := plan.ColdGap("small"), plan.ColdGap("large"); small != usual/2 || large < 100*m || plan.ColdGap("0") != usual {
		t.Errorf("a gap of %v became %v and %v", usual, small, large)
	}
}

func TestHotItemsGoFirstUnlessTheyWouldCrowdOutTheRest(t *testing.T) {
	plan := defaults.Plan(map[string]Load{"few": {Items: [Hot + 1]int{Hot: 1_000}}, "many": {Items: [Hot + 1]int{Hot: 3_000}}})
	if !plan.GoesFirst("few", Hot) || plan.GoesFirst("few", Warm) || plan.GoesFirst("many", Hot) {
		t.Errorf("the plan is %+v", plan)
	}
}

package sim

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
)

// Add takes in the result of another world.
func (r *Result) Add(other Result) {
	r.Ours.add(other.Ours)
	r.Naive.add(other.Naive)
}

func (s *Score) add(other Score) {
	for total, part := range map[*int]int{
		&s.Worlds: other.Worlds, &s.Notifications: other.Notifications, &s.QuietFetches: other.QuietFetches,
		&s.SoldOut: other.SoldOut, &s.Repeated: other.Repeated, &s.Stale: other.Stale, &s.Owed: other.Owed, &s.Missed: other.Missed,
		&s.MisreadsRead: other.MisreadsRead, &s.MisreadsTold: other.MisreadsTold,
		&s.MisreadsFlagged: other.MisreadsFlagged, &s.Swapped: other.Swapped, &s.Hollow: other.Hollow,
		&s.Falls: other.Falls, &s.SlowFalls: other.SlowFalls, &s.SaleFetches: other.SaleFetches,
		&s.Breakages: other.Breakages, &s.BreakagesPaused: other.BreakagesPaused, &s.FalsePauses: other.FalsePauses,
	} {
		*total += part
	}
	for kind := range glitchKinds {
		s.GlitchesRead[kind] += other.GlitchesRead[kind]
		s.GlitchesTold[kind] += other.GlitchesTold[kind]
	}
	for tier, part := range other.Tiers {
		s.Tiers[tier].add(part)
	}
	s.Households.add(other.Households)
	s.Fares.add(other.Fares)
	s.PeakRate = max(s.PeakRate, other.PeakRate)
}

func (t *TierScore) add(other TierScore) {
	t.Deals += other.Deals
	t.Delays = append(t.Delays, other.Delays...)
}

// caught gives the percentage of the deals of some tiers that were told.
func caught(tiers ...TierScore) float64 {
	deals, told := 0, 0
	for _, t := range tiers {
		deals, told = deals+t.Deals, told+len(t.Delays)
	}
	return 100 * float64(told) / float64(deals)
}

func sum(counts [glitchKinds]int) (total int) {
	for _, count := range counts {
		total += count
	}
	return total
}

func (s *Score) daily(fetches int) int { return fetches / s.Worlds / int(week/day) }

func (t *TierScore) delay(percentile int) time.Duration {
	if len(t.Delays) == 0 {
		return never
	}
	slices.Sort(t.Delays)
	return t.Delays[len(t.Delays)*percentile/100]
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
	expect(sum(s.GlitchesTold)*20 <= sum(s.GlitchesRead), "over 5% of the glitches read were told")
	expect(s.MisreadsTold*10_000 <= s.MisreadsRead, "over 1 in 10,000 misread prices was told without a warning")
	expect(s.SoldOut == 0, "a sold-out item was told")
	expect(s.Swapped == 0, "another product's price was told")
	expect(s.Repeated == 0, "a deal was told twice")
	expect(s.FalsePauses == 0, "a sound store was paused")
	expect(s.daily(s.QuietFetches) <= 1_300_000, "the quiet week took over 1.3 million fetches a day")
	expect(s.PeakRate <= promisedRate, "a store was over its budget")
	return slices.Compact(broken)
}

// String gives the two scores side by side, as a Markdown table.
func (r Result) String() string {
	var table strings.Builder
	const format = "| %-52s | %-20s | %-20s |\n"
	fmt.Fprintf(&table, format+format, "", "pricetide", "Naive", "---", "---", "---")
	naive := r.Naive.rows()
	for i, row := range r.Ours.rows() {
		fmt.Fprintf(&table, format, row.label, row.value, naive[i].value)
	}
	return table.String()
}

type row struct{ label, value string }

func (s *Score) rows() []row {
	of := func(part, whole int) string { return fmt.Sprintf("%d of %d", part, whole) }
	share := func(part, whole int) string {
		return fmt.Sprintf("%.1f%% of %d", 100*float64(part)/float64(max(whole, 1)), whole)
	}
	glitches := func(kind int) string { return share(s.GlitchesTold[kind], s.GlitchesRead[kind]) }
	rows := []row{
		{"Notifications", fmt.Sprint(s.Notifications)},
		{"Glitches told, of those read", share(sum(s.GlitchesTold), sum(s.GlitchesRead))},
		{"... over 80% off", glitches(deepGlitch)},
		{"... 40% to 80% off", glitches(largeGlitch)},
		{"... under 40% off", glitches(smallGlitch)},
		{"... of fares", glitches(fareGlitch)},
		{"Notifications for an item read as sold out", fmt.Sprint(s.SoldOut)},
		{"Notifications of another product's price", fmt.Sprint(s.Swapped)},
		{"Notifications of a drop to the usual price", fmt.Sprint(s.Hollow)},
		{"Notifications that repeat a deal", fmt.Sprint(s.Repeated)},
		{"Notifications whose deal had ended unseen", fmt.Sprint(s.Stale)},
		{"Misread prices told without a warning", of(s.MisreadsTold, s.MisreadsRead)},
		{"Misread prices told as a possible error", fmt.Sprint(s.MisreadsFlagged)},
		{"Breakages that paused their store", of(s.BreakagesPaused, s.Breakages)},
		{"Pauses of a sound store", fmt.Sprint(s.FalsePauses)},
		{"Deals owed and not told", of(s.Missed, s.Owed)},
		{"Falls of under 80% that waited over 30 minutes", of(s.SlowFalls, s.Falls)},
		{"Real deals caught, over all tiers", fmt.Sprintf("%.2f%%", caught(s.Tiers[:]...))},
	}
	for _, group := range []struct {
		name string
		TierScore
	}{
		{"Hot", s.Tiers[polling.Hot]}, {"Warm", s.Tiers[polling.Warm]}, {"Cold", s.Tiers[polling.Cold]},
		{"Households", s.Households}, {"Fares", s.Fares},
	} {
		delays := "none"
		if len(group.Delays) > 0 {
			delays = fmt.Sprintf("%.1f, %.1f", group.delay(50).Minutes(), group.delay(95).Minutes())
		}
		rows = append(rows,
			row{group.name + ": real deals caught", share(len(group.Delays), group.Deals)},
			row{group.name + ": delay in minutes, median and p95", delays})
	}
	return append(rows,
		row{"Fetches a day in the quiet week", fmt.Sprint(s.daily(s.QuietFetches))},
		row{"... in the sale week", fmt.Sprint(s.daily(s.SaleFetches))},
		row{"Most requests to one store in a second", fmt.Sprint(s.PeakRate)})
}

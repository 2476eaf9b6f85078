package sim

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pricetide/pricetide/internal/rules/polling"
)

// Add takes in the result of another world.
func (r *Result) Add(other Result) {
	r.Ours.add(other.Ours)
	r.Naive.add(other.Naive)
}

func (s *Score) add(other Score) {
	for sum, part := range map[*int]int{
		&s.Worlds: other.Worlds, &s.Notifications: other.Notifications, &s.QuietFetches: other.QuietFetches,
		&s.SoldOut: other.SoldOut, &s.Repeated: other.Repeated, &s.Stale: other.Stale, &s.Owed: other.Owed, &s.Missed: other.Missed,
		&s.MisreadsRead: other.MisreadsRead, &s.MisreadsTold: other.MisreadsTold,
		&s.Breakages: other.Breakages, &s.BreakagesPaused: other.BreakagesPaused, &s.FalsePauses: other.FalsePauses,
	} {
		*sum += part
	}
	for kind := range glitchKinds {
		s.GlitchesRead[kind] += other.GlitchesRead[kind]
		s.GlitchesTold[kind] += other.GlitchesTold[kind]
	}
	for tier, part := range other.Tiers {
		s.Tiers[tier].Deals += part.Deals
		s.Tiers[tier].Delays = append(s.Tiers[tier].Delays, part.Delays...)
	}
	s.PeakRate = max(s.PeakRate, other.PeakRate)
}

func (t TierScore) delay(percentile int) time.Duration {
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
	expect(s.GlitchesTold[withinHold] == 0, "a glitch shorter than its hold was told")
	expect(s.SoldOut == 0, "a sold-out item was told")
	expect(s.Repeated == 0, "a deal was told twice")
	expect(s.MisreadsTold*10_000 <= s.MisreadsRead, "over 1 in 10,000 misread prices was told")
	expect(s.FalsePauses == 0, "a sound store was paused")
	expect(s.Missed == 0, "a deal that was owed was not told")
	expect(s.Tiers[polling.Hot].delay(50) <= 15*time.Minute, "the median delay of hot items is over 15 minutes")
	expect(s.QuietFetches*11 <= r.Naive.QuietFetches, "fetches are not 11 times fewer")
	expect(s.PeakRate <= promisedRate, "a store was over its budget")
	return broken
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

func (s Score) rows() []row {
	of := func(part, whole int) string { return fmt.Sprintf("%d of %d", part, whole) }
	glitches := func(kind int) string { return of(s.GlitchesTold[kind], s.GlitchesRead[kind]) }
	rows := []row{
		{"Notifications", fmt.Sprint(s.Notifications)},
		{"Glitches told, of those read: shorter than the hold", glitches(withinHold)},
		{"... shorter only by a true price that was never read", glitches(unseenDepth)},
		{"... longer than the hold", glitches(pastHold)},
		{"... within 40% of the true price, so never held", glitches(tooShallow)},
		{"Notifications for an item read as sold out", fmt.Sprint(s.SoldOut)},
		{"Notifications that repeat a deal", fmt.Sprint(s.Repeated)},
		{"Notifications whose deal had ended unseen", fmt.Sprint(s.Stale)},
		{"Misread prices told", of(s.MisreadsTold, s.MisreadsRead)},
		{"Breakages that paused their store", of(s.BreakagesPaused, s.Breakages)},
		{"Pauses of a sound store", fmt.Sprint(s.FalsePauses)},
		{"Deals owed and not told", of(s.Missed, s.Owed)},
	}
	for tier, name := range slices.Backward([]string{polling.Cold: "Cold", polling.Warm: "Warm", polling.Hot: "Hot"}) {
		t := s.Tiers[tier]
		rows = append(rows,
			row{name + ": real deals caught", fmt.Sprintf("%.1f%% of %d", 100*float64(len(t.Delays))/float64(t.Deals), t.Deals)},
			row{name + ": delay in minutes, median and p95", fmt.Sprintf("%.1f, %.1f", t.delay(50).Minutes(), t.delay(95).Minutes())})
	}
	return append(rows,
		row{"Fetches a day in the quiet week", fmt.Sprint(s.QuietFetches / s.Worlds / int(week/day))},
		row{"Most requests to one store in a second", fmt.Sprint(s.PeakRate)})
}

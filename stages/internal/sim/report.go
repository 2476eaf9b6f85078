package sim

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
)

// caught gives the percentage of some deals that were sent.
func caught(scores ...DealScore) float64 {
	var deals, sent int
	for _, score := range scores {
		deals += score.Deals
		sent += len(score.Delays)
	}
	return 100 * float64(sent) / float64(deals)
}

func sum(counts [glitchKinds]int) (total int) {
	for _, count := range counts {
		total += count
	}
	return total
}

// daily converts a week's fetches in all worlds to one world's in a day.
func (s *Score) daily(fetches int) int { return fetches / s.Worlds / int(week/day) }

func (d *DealScore) delay(percentile int) time.Duration {
	if len(d.Delays) == 0 {
		return never
	}
	slices.Sort(d.Delays)
	return d.Delays[len(d.Delays)*percentile/100]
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
	glitches := func(kind int) string { return share(s.GlitchesAlerted[kind], s.GlitchesRead[kind]) }
	rows := []row{
		{"Notifications", fmt.Sprint(s.Alerts)},
		{"Glitches told, of those read", share(sum(s.GlitchesAlerted), sum(s.GlitchesRead))},
		{"... over 80% off", glitches(deepGlitch)},
		{"... 40% to 80% off", glitches(largeGlitch)},
		{"... under 40% off", glitches(smallGlitch)},
		{"... of fares", glitches(fareGlitch)},
		{"Notifications for an item read as sold out", fmt.Sprint(s.SoldOut)},
		{"Notifications of another product's price", fmt.Sprint(s.Swapped)},
		{"Notifications of a drop to the usual price", fmt.Sprint(s.UsualPrice)},
		{"Notifications that repeat a deal", fmt.Sprint(s.Repeated)},
		{"Notifications whose deal had ended unseen", fmt.Sprint(s.Stale)},
		{"Misread prices told without a warning", of(s.MisreadsAlerted, s.MisreadsRead)},
		{"Misread prices told as a possible error", fmt.Sprint(s.MisreadsFlagged)},
		{"Breakages that paused their store", of(s.BreakagesPaused, s.Breakages)},
		{"Pauses of a sound store", fmt.Sprint(s.FalsePauses)},
		{"Deals owed and not told", of(s.Missed, s.Owed)},
		{"Falls of under 80% that waited over 30 minutes", of(s.SlowFalls, s.Falls)},
		{"Real deals caught, over all tiers", fmt.Sprintf("%.2f%%", caught(s.Tiers[:]...))},
	}
	for _, group := range []struct {
		name string
		DealScore
	}{
		{"Hot", s.Tiers[polling.Hot]},
		{"Warm", s.Tiers[polling.Warm]},
		{"Cold", s.Tiers[polling.Cold]},
		{"Households", s.Households},
		{"Fares", s.Fares},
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

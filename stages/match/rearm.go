package match

import (
	"context"
	"maps"
	"slices"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/flights/fareboard"
	"github.com/pricetide/pricetide/internal/view/latest"
	rules "github.com/pricetide/pricetide/stages/internal/rules/match"
)

// pastPeak asks how dear a pick has been since a time. Watches with the same dates share their pick.
type pastPeak struct {
	pick    *fareboard.Pick
	sinceMs int64
}

// notePassedPeaks re-arms the flight watches whose fares rose and fell again before any walk came to them,
// as they do in a backlog. It finds such a rise in the fares' trails.
func (m *matcher) notePassedPeaks(ctx context.Context, told map[string]*state.AlertLog) error {
	// fares has the ids of each pick's fares, and asked what each told-state needs to know.
	fares, asked := map[*fareboard.Pick][]uint64{}, map[string]pastPeak{}
	tellings := map[string]*state.LoggedAlert{}
	for _, c := range m.cases {
		if c.pick == nil || c.quiet {
			continue
		}
		key := latest.AlertLogKey(c.entry.WatchID, drop)
		last := rules.BehindOnPeak(told[key], m.standing(c.item))
		if last == nil {
			continue
		}
		if fares[c.pick] == nil {
			fares[c.pick] = m.ranking(c.subject).Within(c.entry.Dates, c.pick.Best.GetCurrency())
		}
		// Without the fare that was told of, the others would seem to have been the cheapest.
		if slices.Contains(fares[c.pick], last.GetItemId()) {
			asked[key], tellings[key] = pastPeak{c.pick, last.GetSinceMs()}, last
		}
	}
	if err := m.loadFares(ctx, slices.Concat(slices.Collect(maps.Values(fares))...)); err != nil {
		return err
	}

	peaks := map[pastPeak]int64{}
	for key, question := range asked {
		if _, known := peaks[question]; !known {
			peaks[question] = rules.PeakOfCheapest(m.standingsOf(fares[question.pick]), question.sinceMs)
		}
		if last := tellings[key]; peaks[question] > max(last.GetPeakMinor(), last.GetPrice().GetMinor()) {
			last.PeakMinor = peaks[question]
			AlertLogs.Put(m.Tx, key, told[key])
		}
	}
	return nil
}

// loadFares adds the standings that the batch does not have yet.
func (m *matcher) loadFares(ctx context.Context, ids []uint64) error {
	missing := map[string]bool{}
	for _, id := range ids {
		if m.standing(id) == nil {
			missing[ident.Pack(id)] = true
		}
	}
	loaded, err := Prices.Load(ctx, m.Tx, slices.Collect(maps.Keys(missing)))
	maps.Copy(m.standings, loaded)
	return err
}

func (m *matcher) standingsOf(ids []uint64) []*state.ItemPrice {
	standings := make([]*state.ItemPrice, len(ids))
	for i, id := range ids {
		standings[i] = m.standing(id)
	}
	return standings
}

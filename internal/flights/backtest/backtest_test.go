package backtest

import (
	"errors"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/flights/advice"
	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/internal/importer"
	"github.com/pricetide/pricetide/internal/test/corpus"
	"github.com/pricetide/pricetide/schemas"
)

const firstDay fare.Day = 20_000

// market has a flight a day, each on sale for 60 days. drift is the daily change of the
// log price, walk the size of changes that last, and noise that of changes that do not.
func market(drift, walk, noise float64) []advice.Series {
	random := rand.New(rand.NewPCG(1, 2))
	var fares []advice.Series
	for departure := firstDay; departure < firstDay+120; departure++ {
		series, log := advice.Series{Departure: departure}, 10+0.2*random.NormFloat64()
		for day := departure - 60; day <= departure; day++ {
			log += drift + walk*random.NormFloat64()
			if day >= firstDay {
				series.Points = append(series.Points, advice.Point{Day: day, Minor: int64(math.Exp(log + noise*random.NormFloat64()))})
			}
		}
		fares = append(fares, series)
	}
	return fares
}

func run(t *testing.T, fares *Fares) *Report {
	t.Helper()
	report, err := fares.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestAdviceFollowsTheMarket(t *testing.T) {
	for name, test := range map[string]struct{ drift, walk, noise, atLeast float64 }{
		"flat":             {},
		"rising":           {drift: 0.01},
		"rising unevenly":  {drift: 0.01, walk: 0.05, atLeast: -0.5},
		"random walk":      {walk: 0.05, atLeast: -1},
		"falling":          {drift: -0.01, atLeast: 20},
		"noisy":            {noise: 0.15, atLeast: 8},
		"rising and noisy": {drift: 0.01, noise: 0.15, atLeast: 3},
	} {
		report := run(t, &Fares{routes: map[routeKey][]advice.Series{{}: market(test.drift, test.walk, test.noise)}})
		t.Logf("%s: %.1f%% of %.1f%%", name, report.Saving, report.PerfectForesight)
		if report.Saving < test.atLeast {
			t.Errorf("%s: saved %.1f%%, want at least %.1f%%", name, report.Saving, test.atLeast)
		}
	}
}

func TestTheFutureNeverChangesAdvice(t *testing.T) {
	const cut = firstDay + 40
	fares, altered := market(0, 0.03, 0.1), market(0, 0.03, 0.1)
	for _, series := range altered {
		future := series.Between(cut+1, fare.LastDay).Points
		for i := range future {
			future[i].Minor /= int64(2 + i)
		}
	}
	before, err := replay(t.Context(), fares)
	after, otherErr := replay(t.Context(), altered)
	if err := errors.Join(err, otherErr); err != nil {
		t.Fatal(err)
	}
	changed := 0
	for f, series := range fares {
		for i, point := range series.Points {
			if proto.Equal(before[f][i], after[f][i]) {
				continue
			}
			if changed++; point.Day <= cut {
				t.Fatalf("advice on day %d went from %v to %v", point.Day, before[f][i], after[f][i])
			}
		}
	}
	if changed == 0 {
		t.Error("later advice took no notice of the other prices")
	}
}

func TestNothingToScoreIsExplained(t *testing.T) {
	var fares Fares
	if err := fares.Add(&schemas.Observation{Item: &schemas.Item{Id: 1, Store: "shop.example"}}); err != nil {
		t.Fatal(err)
	}
	if _, err := fares.Run(t.Context()); !errors.Is(err, errNoFares) {
		t.Errorf("a product gave %v", err)
	}
	fares.routes = map[routeKey][]advice.Series{{}: market(0, 0, 0)[:minLeadDays]}
	if _, err := fares.Run(t.Context()); !errors.Is(err, errNoTravellers) {
		t.Errorf("flights about to leave gave %v", err)
	}
}

func TestRealFares(t *testing.T) {
	rows, err := importer.Load(t.Context(), []string{filepath.Join(corpus.Dir(t), "series", "flights-wizzair.csv.gz")}, importer.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	var fares Fares
	if err := rows.Each(t.Context(), fares.Add); err != nil {
		t.Fatal(err)
	}
	report := run(t, &fares)
	var text strings.Builder
	if err := report.Print(&text); err != nil {
		t.Fatal(err)
	}
	t.Log(text.String())
	if report.Travellers != 42_539 || math.Abs(report.PerfectForesight-23.1) > 0.05 || report.Saving < 3 || report.CalibrationError > 0.1 {
		t.Errorf("got %+v, with confidence off by %.3f", report.Score, report.CalibrationError)
	}
}

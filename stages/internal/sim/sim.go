// Package sim runs the production rules against invented shops, on a virtual clock, and scores the alerts that users
// got against what was true.
//
// A run has three steps:
//
//  1. Invent the world (world.go): its true prices (truth.go), glitches and broken parsers (faults.go), dead and
//     reused links (pageevents.go), watches (watches.go) and fares (routes.go). pages.go says what a check reads.
//  2. Let two trackers loose in it, each of which leaves a record (record.go). Ours (tracker.go) stands in for the
//     stages and calls their rules: it checks items (fetch.go, search.go, queue.go), and passes the readings through
//     dedup and the guard (guard.go), match (match.go) and notify (notify.go). The other is naive (naive.go).
//  3. Score each record (score.go) for false alerts (score_alerts.go), missed deals (score_deals.go, deals.go) and
//     slow confirmations (score_falls.go). The result is held to its promises (promises.go) and printed (report.go).
//
// Every random draw follows from the seed (random.go), so changing their order changes the world.
package sim

import "github.com/pricetide/pricetide/internal/config"

// Options describe one run. The same options always give the same result.
type Options struct {
	Seed uint64
	// Products and Watches give the size of the world. Its households and routes grow with the products.
	// It needs at least 1,000 products, and a watch for each.
	Products, Watches int
	// Config gives the rules. The world and the scorer do not read it.
	Config config.Config
	// Unguarded accepts every reading, to show what the guard is for.
	Unguarded bool
}

// Full gives a world of the size of a shopping app, under the default rules.
func Full(seed uint64) Options {
	return Options{Seed: seed, Products: 80_000, Watches: 600_000, Config: config.Default()}
}

// Result has the scores of two trackers in the same world.
type Result struct{ Ours, Naive Score }

// Run simulates a quiet week and then a sale week.
func Run(opts Options) (Result, error) {
	w := newWorld(opts)
	ours, err := newTracker(w, opts)
	if err != nil {
		return Result{}, err
	}
	return Result{Ours: score(w, ours.run()), Naive: score(w, runNaive(w))}, nil
}

// Package sim runs the production rules against invented shops, on a virtual clock,
// and scores what users were told against what was true.
package sim

import (
	"time"

	"github.com/pricetide/pricetide/internal/config"
)

// Options describe one run. The same options always give the same result.
type Options struct {
	Seed uint64
	// Products and Watches size the shop app, and its households and routes with it. It needs 1,000 products, and a watch for each.
	Products, Watches int
	// Config gives the rules. The world and the scorer do not read it.
	Config config.Config
	// Unguarded believes every reading, to show what the guard is for.
	Unguarded bool
}

// Full gives a shop app's size under the default rules.
func Full(seed uint64) Options {
	return Options{Seed: seed, Products: 80_000, Watches: 600_000, Config: config.Default()}
}

// Result has the scores of two trackers in the same world.
type Result struct{ Ours, Naive Score }

// Run simulates a quiet week and then a sale week.
func Run(opts Options) Result {
	w := newWorld(opts)
	return Result{Ours: score(w, newTracker(w, opts).run()), Naive: score(w, runNaive(w))}
}

// moment is a time since the world began.
type moment = time.Duration

const (
	day     = 24 * time.Hour
	week    = 7 * day
	horizon = 2 * week
	never   = 100 * horizon
)

// epochMs is Monday, 16 November 2026.
const epochMs = 1_794_787_200_000

func timeOf(at moment) time.Time { return time.UnixMilli(epochMs).Add(at) }

func momentOf(unixMs int64) moment { return moment(unixMs-epochMs) * time.Millisecond }

// span includes from and excludes to.
type span struct{ from, to moment }

func (s span) has(at moment) bool { return s.from <= at && at < s.to }

func (s span) overlaps(other span) bool { return s.from < other.to && other.from < s.to }

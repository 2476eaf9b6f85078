// Command simulate scores the rules on a simulated quiet week and sale week, beside a naive tracker.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/stages/internal/sim"
)

const (
	// memoryLimit has the garbage collector keep the process under 5 GB.
	// With much less, collecting would take most of the time when two worlds run at once.
	memoryLimit = 4_500 << 20
	maxParallel = 2
)

func main() {
	first := flag.Uint64("seed", 401, "the first seed")
	count := flag.Int("seeds", 1, "how many seeds to run and add up")
	ceiling := flag.Duration("ceiling", config.Default().Polling.Ceiling, "polling.ceiling")
	flag.Parse()
	debug.SetMemoryLimit(memoryLimit)
	debug.SetGCPercent(-1) // Collect only at the limit.
	if err := run(*first, *count, *ceiling); err != nil {
		fmt.Fprintln(os.Stderr, "simulate:", err)
		os.Exit(1)
	}
}

func run(first uint64, count int, ceiling time.Duration) error {
	if count < 1 {
		return errors.New("-seeds must be 1 or more")
	}
	results := make([]sim.Result, count)
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), maxParallel))
	for i := range results {
		group.Go(func() (err error) {
			results[i], err = runSeed(first+uint64(i), ceiling)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	var total sim.Result
	for _, result := range results {
		total.Add(result)
	}
	fmt.Print(total)
	if failures := total.Failures(); len(failures) > 0 {
		return errors.New(strings.Join(failures, "; "))
	}
	return nil
}

// runSeed simulates one world, and reports on standard error that it is done.
func runSeed(seed uint64, ceiling time.Duration) (sim.Result, error) {
	opts := sim.Full(seed)
	opts.Config.Polling.Ceiling = ceiling
	began := time.Now()
	result, err := sim.Run(opts)
	if err != nil {
		return sim.Result{}, err
	}
	took := time.Since(began).Round(time.Second)
	_, err = fmt.Fprintf(os.Stderr, "seed %d took %s; promises broken: %q\n", seed, took, result.Failures())
	return result, err
}

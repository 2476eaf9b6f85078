// Command peer compares whole checks of the real pages by pricetide and by
// changedetection.io. It needs Linux and Python 3. Run it with `make peer`.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"github.com/pricetide/pricetide/internal/test/corpus/pages"
)

const (
	ourWarmUpPasses = 2
	// ourPassFactor is how many passes over the pages pricetide makes for each one of the peer.
	ourPassFactor = 20
)

var (
	program     = flag.String("pricetide", "bin/pricetide", "the `program` to measure")
	environment = flag.String("venv", "",
		"a Python environment that already holds "+peerPackage+" (default: a temporary one)")
	workers   = flag.String("workers", "1,2,10", "the peer's worker settings to try")
	passes    = flag.Int("passes", 2, "times that the peer checks the pages; pricetide does 20 times as many")
	identical = flag.Bool("identical", false,
		"serve the same bytes every time, which the peer does not parse again")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "peer:", err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	all, err := pages.Read(cmp.Or(os.Getenv("PRICETIDE_CORPUS"), "../shared/data"))
	if err != nil {
		return fmt.Errorf("%w: set PRICETIDE_CORPUS to the folder of the corpus", err)
	}
	if *passes < 1 {
		return errors.New("-passes must be at least 1")
	}
	venv := *environment
	if venv == "" {
		venv, err = os.MkdirTemp("", "pricetide-peer-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(venv)
		if err := installPeer(ctx, venv); err != nil {
			return err
		}
	}

	peerChecks := *passes * len(all)
	ours, err := measure(ctx, &pricetide{program: *program}, all, ourWarmUpPasses*len(all), ourPassFactor*peerChecks)
	if err != nil {
		return err
	}
	fmt.Println("pricetide and its engines:", ours)
	// A quarter of a pass loads the peer's code. Only a whole one fills its checksums.
	warmUp := len(all) / 4
	if *identical {
		warmUp += len(all)
	}
	var best float64
	for setting := range strings.SplitSeq(*workers, ",") {
		count, err := strconv.Atoi(setting)
		if err != nil {
			return fmt.Errorf("-workers: %w", err)
		}
		theirs, err := measure(ctx, changedetection{venv: venv, workers: count}, all, warmUp, peerChecks)
		if err != nil {
			return err
		}
		fmt.Printf("%s with FETCH_WORKERS=%d: %s\n", peerPackage, count, theirs)
		best = max(best, theirs.rate())
	}
	fmt.Printf("pricetide does %.1f times the checks per CPU-second of the peer at its best setting\n",
		ours.rate()/best)
	return nil
}

package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"time"

	"github.com/pricetide/pricetide/internal/base/retry"
	"github.com/pricetide/pricetide/internal/test/corpus/pages"
	"github.com/pricetide/pricetide/internal/test/usage"
)

const (
	sampleInterval = 100 * time.Millisecond
	runLimit       = 20 * time.Minute
)

// tracker is a program that checks some links over and over.
type tracker interface {
	command(ctx context.Context, s setup) (*exec.Cmd, error)
	// watch hands the running program its links, if the command did not.
	watch(ctx context.Context, links []string) error
	// prices gives the decimal that it has read from each link, or none.
	prices(ctx context.Context, dir string) (map[string]string, error)
}

// setup is what a tracker is started with.
type setup struct {
	dir     string
	address *net.TCPAddr
	links   []string
}

type result struct {
	checks     int64
	cpuSeconds float64
	peakBytes  int64
	score      pages.Score
}

func (r result) rate() float64 { return float64(r.checks) / r.cpuSeconds }

func (r result) String() string {
	return fmt.Sprintf("%.2f checks per CPU-second (%d in %.1f s), peak %d MB resident, %s",
		r.rate(), r.checks, r.cpuSeconds, r.peakBytes/1e6, r.score)
}

// measure counts checks at the shops, and what the tracker's processes spend on those after the warm-up.
func measure(ctx context.Context, t tracker, all []pages.Page, warmUp, checks int) (r result, err error) {
	ctx, cancel := context.WithTimeout(ctx, runLimit)
	defer cancel()
	dir, err := os.MkdirTemp("", "pricetide-peer-data-")
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(dir)
	s, err := openShops(all)
	if err != nil {
		return r, err
	}
	defer s.close()
	running, err := start(ctx, t, dir, s.links)
	if err != nil {
		return r, err
	}
	defer running.stop()
	ctx = running.alive
	if err := t.watch(ctx, s.links); err != nil {
		return r, err
	}

	var used usage.Usage
	sampleUntil := func(done func() bool) error {
		return poll(ctx, func() bool {
			used = usage.OfTree(running.command.Process.Pid)
			r.peakBytes = max(r.peakBytes, used.ResidentBytes)
			return done()
		})
	}
	if err := sampleUntil(func() bool { return s.checks.Load() >= int64(warmUp) }); err != nil {
		return r, err
	}
	first := s.checks.Load()
	before := used
	hasFinished := func() bool { return s.checks.Load() >= first+int64(checks) && s.unseen.Load() == 0 }
	if err := sampleUntil(hasFinished); err != nil {
		return r, err
	}
	r.checks = s.checks.Load() - first
	r.cpuSeconds = used.CPUSeconds - before.CPUSeconds

	prices, err := t.prices(ctx, dir)
	for i, page := range all {
		r.score.Add(page, prices[s.links[i]])
	}
	return r, err
}

func poll(ctx context.Context, done func() bool) error {
	for !done() {
		if err := retry.Sleep(ctx, sampleInterval); err != nil {
			return err
		}
	}
	return nil
}

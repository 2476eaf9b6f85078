package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/pricetide/pricetide/internal/test/corpus/pages"
	"github.com/pricetide/pricetide/internal/test/usage"
)

const (
	sampleInterval = 100 * time.Millisecond
	runLimit       = 20 * time.Minute
)

// tracker is a program that checks some links over and over.
type tracker interface {
	command(ctx context.Context, dir string, address *net.TCPAddr, links []string) (*exec.Cmd, error)
	// watch hands the running program its links, if the command did not.
	watch(ctx context.Context, links []string) error
	// prices gives the decimal that it has read from each link, or none.
	prices(ctx context.Context, dir string) (map[string]string, error)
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
	ctx, pid, stop, err := start(ctx, t, dir, s.links)
	if err != nil {
		return r, err
	}
	defer stop()
	if err := t.watch(ctx, s.links); err != nil {
		return r, err
	}

	var used usage.Usage
	sampleUntil := func(done func() bool) error {
		return poll(ctx, func() bool {
			used = usage.OfTree(pid)
			r.peakBytes = max(r.peakBytes, used.ResidentBytes)
			return done()
		})
	}
	if err := sampleUntil(func() bool { return s.checks.Load() >= int64(warmUp) }); err != nil {
		return r, err
	}
	first, before := s.checks.Load(), used
	if err := sampleUntil(func() bool { return s.checks.Load() >= first+int64(checks) && s.unseen.Load() == 0 }); err != nil {
		return r, err
	}
	r.checks, r.cpuSeconds = s.checks.Load()-first, used.CPUSeconds-before.CPUSeconds

	prices, err := t.prices(ctx, dir)
	for i, page := range all {
		r.score.Add(page, prices[s.links[i]])
	}
	return r, err
}

// start runs a tracker, and gives a context that ends if it does.
func start(ctx context.Context, t tracker, dir string, links []string) (alive context.Context, pid int, stop func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, 0, nil, err
	}
	_ = listener.Close()
	command, err := t.command(ctx, dir, listener.Addr().(*net.TCPAddr), links)
	if err != nil {
		return nil, 0, nil, err
	}
	log, err := os.Create(filepath.Join(dir, "output.log"))
	if err != nil {
		return nil, 0, nil, err
	}
	defer log.Close()
	command.Stdout, command.Stderr = log, log
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	if err := command.Start(); err != nil {
		return nil, 0, nil, err
	}
	alive, ended := context.WithCancelCause(context.WithoutCancel(ctx))
	go func() {
		_ = command.Wait()
		output, _ := os.ReadFile(log.Name())
		ended(fmt.Errorf("%s ended (%s): %s", command.Path, command.ProcessState, output[max(0, len(output)-2000):]))
	}()
	return alive, command.Process.Pid, func() {
		_ = command.Cancel()
		<-alive.Done()
	}, nil
}

func poll(ctx context.Context, done func() bool) error {
	for !done() {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(sampleInterval):
		}
	}
	return nil
}

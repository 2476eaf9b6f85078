package chaos

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/pricetide/pricetide/internal/base/retry"
)

const (
	// waveSize is the number of faults in a wave. They start faultGap apart, and so overlap.
	waveSize = 20
	faultGap = 500 * time.Millisecond
	// longestFault is past the consumers' session timeout, so a paused worker can wake up without its partitions.
	longestFault = 9 * time.Second
)

type kind string

const (
	kill  kind = "kill"
	pause kind = "pause"
	leave kind = "leave" // A clean exit and a new start: two rebalances.
	fill  kind = "fill"
)

// target is a process that this run started, and that something starts again when it ends.
type target struct {
	name   string
	weight int
	// process gives the target's current process, or nil.
	process func() *os.Process
	// volume is the path of the target's own size-capped volume, if it has one.
	volume string
	busy   sync.Mutex
}

type fault struct {
	target *target
	kind   kind
	// at counts from the start of the fault's wave.
	at, span time.Duration
}

func plan(seed uint64, count int, targets []*target) []fault {
	random := rand.New(rand.NewPCG(seed, faultStream))
	var weighted []*target
	for _, t := range targets {
		weighted = append(weighted, slices.Repeat([]*target{t}, t.weight)...)
	}
	faults := make([]fault, count)
	for i := range faults {
		t := weighted[random.IntN(len(weighted))]
		kinds := []kind{kill, kill, pause, pause, leave}
		if t.volume != "" {
			kinds = []kind{kill, pause, fill}
		}
		faults[i] = fault{
			target: t,
			kind:   kinds[random.IntN(len(kinds))],
			at:     time.Duration(i%waveSize) * faultGap,
			span:   time.Second + time.Duration(random.Int64N(int64(longestFault-time.Second))),
		}
	}
	return faults
}

// inject returns when the fault is over. It waits for a target that is down or has another fault.
func (f fault) inject(ctx context.Context) error {
	f.target.busy.Lock()
	defer f.target.busy.Unlock()
	if f.kind == fill {
		return f.target.whileFull(func() error { return retry.Sleep(ctx, f.span) })
	}
	if f.kind == pause {
		return f.target.whilePaused(ctx, func() error { return retry.Sleep(ctx, f.span) })
	}
	signal := syscall.SIGKILL
	if f.kind == leave {
		signal = syscall.SIGTERM
	}
	if _, err := f.target.signal(ctx, signal); err != nil {
		return err
	}
	return retry.Sleep(ctx, faultGap) // The next fault must not land on the same dying process.
}

func (t *target) signal(ctx context.Context, signal syscall.Signal) (process *os.Process, err error) {
	err = retryUntilOK(ctx, func() error {
		process = t.process()
		if process == nil {
			return fmt.Errorf("%s is not running", t.name)
		}
		return process.Signal(signal)
	})
	return process, err
}

func (t *target) whilePaused(ctx context.Context, do func() error) error {
	process, err := t.signal(ctx, syscall.SIGSTOP)
	if err != nil {
		return err
	}
	defer process.Signal(syscall.SIGCONT) //nolint:errcheck // Its supervisor may have replaced it.
	return do()
}

// killAfter stops the process, so that do has its files to itself, and then kills it.
func (t *target) killAfter(ctx context.Context, do func() error) error {
	process, err := t.signal(ctx, syscall.SIGSTOP)
	if err != nil {
		return err
	}
	defer process.Kill() //nolint:errcheck // Its supervisor may have replaced it.
	return do()
}

func (t *target) whileFull(do func() error) error {
	ballast, err := os.Create(filepath.Join(t.volume, "ballast"))
	if err != nil {
		return err
	}
	defer os.Remove(ballast.Name())
	defer ballast.Close()
	block := make([]byte, 1<<20)
	for range volumeMiB + 1 {
		if _, err := ballast.Write(block); errors.Is(err, syscall.ENOSPC) {
			return do()
		} else if err != nil {
			return err
		}
	}
	return fmt.Errorf("%s is not capped at %d MiB", t.volume, volumeMiB)
}

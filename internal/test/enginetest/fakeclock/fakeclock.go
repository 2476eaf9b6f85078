// Package fakeclock lets a test set the wall clock of the programs that it starts.
//
// The programs are not changed or rebuilt: a preloaded library shifts what Go, Redis and ClickHouse read as
// the time of day. Records, timers, expiries and retention therefore all age together. The clock keeps ticking,
// and can be stepped while the programs run. Monotonic clocks and the times of files stay real.
package fakeclock

import (
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
	"unsafe"
)

//go:embed preload/shift.c
var source string

const compiler = "cc"

// Clock is a wall clock that is shared by the programs started with its Env.
type Clock struct {
	library, file string
	// shift is the nanoseconds by which the clock is ahead. It lies in the file, which every program maps.
	shift *atomic.Int64
}

func isAvailable() bool {
	_, err := exec.LookPath(compiler)
	return err == nil && runtime.GOOS == "linux" && runtime.GOARCH == "amd64"
}

// New returns a clock that shows the real time, or skips the test if the machine cannot have one.
func New(tb testing.TB) *Clock {
	tb.Helper()
	if !isAvailable() {
		tb.Skip("setting a program's clock needs Linux on x86-64 and a C compiler")
	}
	dir := tb.TempDir()
	c := &Clock{library: filepath.Join(dir, "shift.so"), file: filepath.Join(dir, "shift")}

	args := []string{"-O2", "-shared", "-fPIC", "-o", c.library, "-xc", "-", "-ldl"}
	compile := exec.CommandContext(tb.Context(), compiler, args...) //nolint:gosec // Only a temporary path varies.
	compile.Stdin = strings.NewReader(source)
	out, err := compile.CombinedOutput()
	if err != nil {
		tb.Fatalf("compiling the clock's library: %v\n%s", err, out)
	}

	c.shift, err = mapInt64(tb, c.file)
	if err != nil {
		tb.Fatalf("sharing the clock: %v", err)
	}
	return c
}

// mapInt64 returns a number that lives in a new file until the test ends.
func mapInt64(tb testing.TB, path string) (*atomic.Int64, error) {
	const size = 8
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if err := file.Truncate(size); err != nil {
		return nil, err
	}
	memory, err := syscall.Mmap(int(file.Fd()), 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	if err != nil {
		return nil, err
	}
	tb.Cleanup(func() { _ = syscall.Munmap(memory) })
	return (*atomic.Int64)(unsafe.Pointer(&memory[0])), nil //nolint:gosec // A mapping is aligned to a page.
}

// Env returns the variables that put a dynamically linked program, and its children, on this clock.
func (c *Clock) Env() []string {
	return []string{"LD_PRELOAD=" + c.library, "FAKECLOCK_FILE=" + c.file}
}

// Now returns the time that the programs read.
func (c *Clock) Now() time.Time {
	return time.Now().Round(0).Add(time.Duration(c.shift.Load()))
}

// Advance steps the clock forward, or back if d is negative.
func (c *Clock) Advance(d time.Duration) { c.shift.Add(int64(d)) }

// Set steps the clock to a time.
func (c *Clock) Set(now time.Time) { c.shift.Store(int64(time.Until(now))) }

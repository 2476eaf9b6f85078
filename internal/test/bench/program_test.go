package bench

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/test/usage"
)

// program is pricetide as users run it.
type program struct {
	*testing.B
	path string
}

func build(b *testing.B) program {
	path := filepath.Join(b.TempDir(), "pricetide")
	if out, err := exec.CommandContext(b.Context(), "go", "build", "-o", path, "../../../cmd/pricetide").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return program{b, path}
}

// start fails the benchmark if the command ends before it is stopped.
func (p program) start(args ...string) (stop func()) {
	return enginetest.Run(p, func(ctx context.Context) error {
		var log bytes.Buffer
		command := exec.CommandContext(ctx, p.path, args...)
		command.Stderr, command.Cancel = &log, func() error { return command.Process.Signal(os.Interrupt) }
		if err := command.Run(); ctx.Err() == nil {
			return fmt.Errorf("pricetide %v ended: %w\n%s", args, err, &log)
		}
		return nil
	})
}

// BenchmarkIdle measures `pricetide up` and its engines, with no watches. Run it with -benchtime 1x.
func BenchmarkIdle(b *testing.B) {
	const settleFor, measureFor = 30 * time.Second, time.Minute
	pricetide := build(b)
	self := usage.OfTree(os.Getpid())
	pricetide.start("up", "--data", b.TempDir(), "--listen", "127.0.0.1:0")
	time.Sleep(settleFor)
	before := usage.OfTree(os.Getpid())
	time.Sleep(measureFor)
	after := usage.OfTree(os.Getpid())
	b.ReportMetric(100*(after.CPUSeconds-before.CPUSeconds)/measureFor.Seconds(), "%-of-a-core")
	b.ReportMetric(float64(after.ResidentBytes-self.ResidentBytes)/1e6, "resident-MB")
}

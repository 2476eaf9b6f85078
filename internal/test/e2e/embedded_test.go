package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// embedded is `pricetide up`.
type embedded struct {
	*stack
	flags []string
	up    *exec.Cmd
}

// newEmbedded gives a stack that has not been started.
func newEmbedded(t *testing.T, config string) *embedded {
	t.Helper()
	return &embedded{stack: newStack(t, config)}
}

// skipOnCluster is for a story about `up` itself.
func skipOnCluster(t *testing.T, subject string) {
	t.Helper()
	if *onCluster {
		t.Skipf("only `pricetide up` has %s", subject)
	}
}

func (e *embedded) start() {
	e.t.Helper()
	e.up = e.background(e.address, append([]string{"up", "--config", e.config}, e.flags...)...)
}

// stop ends `up` as Ctrl-C does.
func (e *embedded) stop() {
	e.t.Helper()
	must(e.t, e.up.Process.Signal(syscall.SIGTERM))
	must(e.t, e.up.Wait())
}

// startAndStop is a run in which nobody uses the stack.
func (e *embedded) startAndStop() {
	e.t.Helper()
	e.start()
	e.stop()
}

// crash sends SIGKILL to `up` and to each engine that it started.
func (e *embedded) crash() {
	e.t.Helper()
	must(e.t, e.up.Process.Signal(syscall.SIGSTOP))
	killed := 0
	for _, child := range e.descendants() {
		if syscall.Kill(child, syscall.SIGKILL) == nil {
			killed++
		}
	}
	must(e.t, e.up.Process.Kill())
	_ = e.up.Wait()
	if killed < 3 {
		e.t.Fatalf("killed %d engines, want all three", killed)
	}
}

// descendants gives the process ids of the children and grandchildren of `up`.
func (e *embedded) descendants() []int {
	e.t.Helper()
	table, err := exec.CommandContext(e.t.Context(), "ps", "-A", "-o", "pid=,ppid=").Output()
	must(e.t, err)
	parents := map[int]int{}
	for line := range strings.Lines(string(table)) {
		var child, parent int
		_, err := fmt.Sscan(line, &child, &parent)
		must(e.t, err)
		parents[child] = parent
	}
	var found []int
	for process, parent := range parents {
		if parent == e.up.Process.Pid || parents[parent] == e.up.Process.Pid {
			found = append(found, process)
		}
	}
	return found
}

func (e *embedded) loseRedis() {
	e.t.Helper()
	must(e.t, os.RemoveAll(filepath.Join(e.data, "redis")))
}

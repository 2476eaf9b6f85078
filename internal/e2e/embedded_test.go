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

// crash sends SIGKILL to `up` and to each engine that it started.
func (e *embedded) crash() {
	e.t.Helper()
	pid := e.up.Process.Pid
	must(e.t, syscall.Kill(pid, syscall.SIGSTOP))
	table, err := exec.CommandContext(e.t.Context(), "ps", "-A", "-o", "pid=,ppid=").Output()
	must(e.t, err)
	parents := map[int]int{}
	for line := range strings.Lines(string(table)) {
		var child, parent int
		_, err := fmt.Sscan(line, &child, &parent)
		must(e.t, err)
		parents[child] = parent
	}
	killed := 0
	for process, parent := range parents {
		if (parent == pid || parents[parent] == pid) && syscall.Kill(process, syscall.SIGKILL) == nil {
			killed++
		}
	}
	must(e.t, e.up.Process.Kill())
	_ = e.up.Wait()
	if killed < 3 {
		e.t.Fatalf("killed %d engines, want all three", killed)
	}
}

func (e *embedded) loseRedis() {
	e.t.Helper()
	must(e.t, os.RemoveAll(filepath.Join(e.data, "redis")))
}

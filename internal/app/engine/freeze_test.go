package engine

import (
	"bufio"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// The kernel closes a killed backup's end of the pipe, as this test does.
func TestTheFreezerLetsGoWhenItsParentEnds(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	engine := exec.CommandContext(t.Context(), "sleep", "600")
	check(engine.Start())
	defer engine.Wait()         //nolint:errcheck // It is killed.
	defer engine.Process.Kill() //nolint:errcheck // It is known to run.
	isStopped := func() bool {
		state, err := exec.CommandContext(t.Context(), "ps", "-o", "stat=", "-p", strconv.Itoa(engine.Process.Pid)).Output()
		check(err)
		return strings.Contains(string(state), "T")
	}

	input, parentsEnd, err := os.Pipe()
	check(err)
	guard := exec.CommandContext(t.Context(), "/bin/sh", "-c", freezeScript, "freezer", strconv.Itoa(engine.Process.Pid))
	guard.Stdin = input
	output, err := guard.StdoutPipe()
	check(err)
	check(guard.Start())
	check(input.Close())
	_, err = bufio.NewReader(output).ReadString('\n')
	check(err)
	var status syscall.WaitStatus
	_, err = syscall.Wait4(engine.Process.Pid, &status, syscall.WUNTRACED, nil)
	check(err)

	// A service manager signals every process of the backup.
	check(guard.Process.Signal(syscall.SIGTERM))
	if !isStopped() {
		t.Fatal("the engine was not stopped")
	}
	check(parentsEnd.Close())
	check(guard.Wait())
	if isStopped() {
		t.Error("the engine is still stopped")
	}
}

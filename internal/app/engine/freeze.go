package engine

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
)

// pidFile names an engine's process while it runs.
const pidFile = "pid"

// freezeScript stops the processes that it is given, prints a line, and resumes them when its input ends.
// The input ends however the parent exits, so a backup that is killed cannot leave the engines stopped.
const freezeScript = `trap '' HUP INT TERM PIPE; kill -s STOP "$@" && echo; exec >&-; read -r _; kill -s CONT "$@"`

// freeze stops the running engines until thaw is called. Each stops with all that it has acknowledged
// on disk, so their files together are as a crash would leave them.
func (f folder) freeze() (thaw func(), err error) {
	args := []string{"-c", freezeScript, "pricetide-freezer"}
	for _, name := range allEngines {
		pid, err := f.pidOf(name)
		if err != nil {
			return nil, err
		}
		args = append(args, strconv.Itoa(pid))
	}
	cmd := exec.Command("/bin/sh", args...) //nolint:noctx // The script must outlive any context.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	thaw = func() {
		_ = input.Close()
		_ = cmd.Wait() // It fails only for an engine that has ended meanwhile.
	}
	if _, err := output.Read(make([]byte, 1)); err != nil {
		thaw()
		return nil, errors.New("the engines could not be paused: run this as the user who runs `pricetide up`")
	}
	return thaw, nil
}

// pidOf returns an engine's process id. It trusts pidFile only while the engine holds its lock, since ids are reused.
func (f folder) pidOf(name Name) (int, error) {
	dir := f.engineDir(name)
	running, err := isLocked(filepath.Join(dir, lockFile))
	if err != nil {
		return 0, err
	}
	recorded, err := readJSON[processID](filepath.Join(dir, pidFile))
	if !running || err != nil {
		return 0, fmt.Errorf("%s is not running: wait until `pricetide up` has started it", name)
	}
	if recorded.Namespace != pidNamespace() {
		return 0, errors.New("the engines run in another container: run this in that one")
	}
	return recorded.PID, nil
}

// processID is what pidFile holds.
type processID struct {
	PID       int    `json:"pid"`
	Namespace string `json:"namespace"`
}

// pidNamespace names this process's PID namespace. It is empty on a system that has no namespaces.
func pidNamespace() string {
	name, _ := os.Readlink("/proc/self/ns/pid")
	return name
}

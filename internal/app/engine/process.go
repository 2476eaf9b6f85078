package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/pricetide/pricetide/internal/base/retry"
)

const (
	logFile = "output.log"
	// stopGrace is how long a child gets to shut down cleanly.
	stopGrace = 10 * time.Second
	// orphanGrace is how long the children of a killed parent get to exit.
	orphanGrace = 30 * time.Second
)

// dieWithParentScript runs its arguments in place of the shell, beside a subshell that
// kills their process group once descriptor 3 reaches its end. Only the parent
// holds the other end of that pipe, so the child cannot outlive it, even after
// kill -9. Unlike a parent-death signal, this also works on macOS.
const dieWithParentScript = `{ read -r _ <&3; kill -s KILL 0; } & exec "$@"`

var errEnded = errors.New("it ended")

// process is one run of a child.
type process struct {
	cmd      *exec.Cmd
	killPipe *os.File // closing it kills the child
	// alive ends when the child has, with the reason as its cause.
	alive context.Context
}

// spawn starts command in dir. The child inherits lock, and so holds it for as long as it lives.
func spawn(command []string, dir string, lock *os.File) (*process, error) {
	logPath := filepath.Join(dir, logFile)
	if err := os.Rename(logPath, logPath+".1"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	output, err := os.OpenFile(logPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	cmd, killPipe, err := StartChild(command, dir, output, lock)
	if err != nil {
		return nil, err
	}
	alive, ended := context.WithCancelCause(context.Background())
	go func() {
		_ = cmd.Wait() // ProcessState says how it ended.
		ended(fmt.Errorf("%w (%s); %s says: %s", errEnded, cmd.ProcessState, logPath, lastLines(logPath)))
	}()
	return &process{cmd: cmd, killPipe: killPipe, alive: alive}, nil
}

// StartChild starts a command that cannot outlive this process. Closing killPipe kills it sooner.
func StartChild(
	command []string, dir string, output *os.File, inherited ...*os.File,
) (cmd *exec.Cmd, killPipe *os.File, err error) {
	childEnd, killPipe, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer childEnd.Close()

	args := append([]string{"-c", dieWithParentScript, "pricetide-tether"}, command...)
	cmd = exec.Command("/bin/sh", args...) //nolint:gosec,noctx // The script is constant, and killPipe ends the child.
	cmd.Dir = dir
	cmd.Stdout, cmd.Stderr = output, output
	cmd.ExtraFiles = append([]*os.File{childEnd}, inherited...)
	// The script kills the whole process group, so the child needs its own. That also keeps
	// Ctrl-C from reaching an engine before its clients have finished.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, nil, errors.Join(err, killPipe.Close())
	}
	return cmd, killPipe, nil
}

// within returns a context that also ends when the child does.
func (p *process) within(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	unhook := context.AfterFunc(p.alive, func() { cancel(context.Cause(p.alive)) })
	return ctx, func() {
		unhook()
		cancel(nil)
	}
}

// stop asks the child to end, and kills it if it does not.
func (p *process) stop() {
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // It may have ended already.
	_ = retry.Sleep(p.alive, stopGrace)
	p.kill()
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // It may have ended already.
	_ = p.killPipe.Close()
	<-p.alive.Done()
}

// lastLines returns the end of a log file, for an error message.
func lastLines(path string) string {
	const maxBytes = 1000
	text, err := os.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	if len(text) == 0 {
		return "nothing"
	}
	return strings.TrimSpace(string(text[max(0, len(text)-maxBytes):]))
}

package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// logTailBytes is how much of its output is shown when a tracker ends early.
const logTailBytes = 2000

// process is a running tracker.
type process struct {
	command *exec.Cmd
	// alive ends when the process does. Its cause quotes the end of the output.
	alive context.Context
}

func (p *process) stop() {
	_ = p.command.Cancel()
	<-p.alive.Done()
}

// start runs a tracker in a process group of its own.
func start(ctx context.Context, t tracker, dir string, links []string) (*process, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	_ = listener.Close()
	command, err := t.command(ctx, setup{dir: dir, address: listener.Addr().(*net.TCPAddr), links: links})
	if err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(dir, "output.log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	command.Stdout, command.Stderr = log, log
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	if err := command.Start(); err != nil {
		return nil, err
	}
	alive, ended := context.WithCancelCause(context.WithoutCancel(ctx))
	go func() {
		_ = command.Wait()
		output, _ := os.ReadFile(log.Name())
		tail := output[max(0, len(output)-logTailBytes):]
		ended(fmt.Errorf("%s ended (%s): %s", command.Path, command.ProcessState, tail))
	}()
	return &process{command: command, alive: alive}, nil
}

package chaos

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pricetide/pricetide/internal/app"
	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/base/retry"
)

const processesOfRole = 2

// worker is one process of a role, through all of its restarts.
type worker struct {
	command []string
	env     []string
	log     *os.File
	latest  atomic.Pointer[os.Process]
}

// workers are the processes of all roles.
type workers struct {
	all []*worker
	// apis are the addresses of the workers that serve the API.
	apis    []string
	stop    context.CancelFunc
	running sync.WaitGroup
}

func (s *stack) addWorkers() error {
	ports, err := engine.FreePorts(processesOfRole)
	if err != nil {
		return err
	}
	for _, role := range app.Roles {
		for i := range processesOfRole {
			name := fmt.Sprintf("%s-%d", role, i+1)
			w := &worker{
				command: []string{s.Binary, "run", string(role), "--data", s.dataDir()},
				env:     append(os.Environ(), stormVariable+"="+s.stormFile()),
			}
			if role == app.API {
				address := fmt.Sprint("127.0.0.1:", ports[i])
				w.command = append(w.command, "--listen", address)
				s.workers.apis = append(s.workers.apis, address)
			}
			w.log, err = s.createLog(name)
			if err != nil {
				return err
			}
			s.workers.all = append(s.workers.all, w)
			s.targets = append(s.targets, &target{name: name, weight: 1, process: w.latest.Load})
		}
	}
	return nil
}

// start keeps the workers running until ctx ends or kill is called.
func (ws *workers) start(ctx context.Context) {
	ctx, ws.stop = context.WithCancel(ctx)
	for _, w := range ws.all {
		ws.running.Go(func() { w.keepAlive(ctx) })
	}
}

func (ws *workers) kill() {
	if ws.stop != nil {
		ws.stop()
	}
	ws.running.Wait()
}

func (w *worker) keepAlive(ctx context.Context) {
	for retry.Sleep(ctx, retryGap) == nil {
		command := exec.CommandContext(ctx, w.command[0], w.command[1:]...) //nolint:gosec // The program under test.
		command.Stdout = w.log
		command.Stderr = w.log
		command.Env = w.env
		err := command.Start()
		if err == nil {
			w.latest.Store(command.Process)
			err = command.Wait()
		}
		fmt.Fprintln(w.log, time.Now().Format(time.TimeOnly), "the process ended:", err)
	}
}

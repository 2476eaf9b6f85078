package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/pricetide/pricetide/internal/config"
)

// runningFile holds the full config while a stack runs, so that other commands can reach the stack.
const runningFile = "running.yaml"

// ErrNotRunning says that no stack serves from a data folder.
var ErrNotRunning = errors.New("pricetide is not running")

// Find returns the config of the stack that runs in dir, or ErrNotRunning.
func Find(dir string) (config.Config, error) {
	data := folder(dir)
	held, err := isLocked(data.path(lockFile))
	if err != nil {
		return config.Config{}, err
	}
	if !held {
		const format = "%w in %s: start it with `pricetide up --data %q`, " +
			"or pass the --data or --config that it was started with"
		return config.Config{}, fmt.Errorf(format, ErrNotRunning, dir, dir)
	}
	cfg, err := config.Load(data.path(runningFile))
	if errors.Is(err, fs.ErrNotExist) {
		return cfg, fmt.Errorf("%w yet in %s: wait until `pricetide up` says that it is ready", ErrNotRunning, dir)
	}
	return cfg, err
}

func (f folder) writeRunningConfig(cfg config.Config) error {
	text, err := cfg.Export()
	if err != nil {
		return err
	}
	return writePrivate(f.path(runningFile), text)
}

func (f folder) removeRunningConfig() error { return os.RemoveAll(f.path(runningFile)) }

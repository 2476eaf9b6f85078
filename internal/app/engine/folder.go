package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/google/renameio/v2"

	"github.com/pricetide/pricetide/internal/config"
)

const (
	lockFile     = "lock"
	identityFile = "engines.json"
	runningFile  = "running.yaml"

	// releaseGrace is how long a process that was just killed gets to let go of a lock or a port.
	releaseGrace = time.Second
)

// ErrNotRunning says that no stack serves from a data folder.
var ErrNotRunning = errors.New("pricetide is not running")

// DefaultDir gives the user's own data folder.
func DefaultDir() (string, error) {
	if base := os.Getenv("XDG_DATA_HOME"); base != "" {
		return filepath.Join(base, "pricetide"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("no default data folder (%w): pass --data DIR", err)
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Application Support", "pricetide"), nil
	}
	return filepath.Join(home, ".local", "share", "pricetide"), nil
}

// Find gives the config of the stack that runs in dir, or ErrNotRunning.
func Find(dir string) (config.Config, error) {
	data := folder(dir)
	held, err := isLocked(data.path(lockFile))
	if err != nil {
		return config.Config{}, err
	}
	if !held {
		return config.Config{}, fmt.Errorf("%w in %s: start it with `pricetide up --data %q`, or pass the --data or --config that it was started with",
			ErrNotRunning, dir, dir)
	}
	cfg, err := config.Load(data.path(runningFile))
	if errors.Is(err, fs.ErrNotExist) {
		return cfg, fmt.Errorf("%w yet in %s: wait until `pricetide up` says that it is ready", ErrNotRunning, dir)
	}
	return cfg, err
}

// folder is the path of a data folder.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func lockFolder(ctx context.Context, dir string) (folder, *os.File, error) {
	absolute, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(absolute, 0o700)
	}
	if err != nil {
		return "", nil, fmt.Errorf("data folder: %w: pass another with --data", err)
	}
	data := folder(absolute)
	lock, err := acquire(ctx, data.path(lockFile), releaseGrace)
	if errors.Is(err, errLocked) {
		return "", nil, fmt.Errorf("another pricetide is already running in %s: stop it, or pass another folder with --data", dir)
	}
	if err != nil {
		return "", nil, fmt.Errorf("data folder: %w", err)
	}
	if err := data.withdraw(); err != nil {
		return "", nil, errors.Join(err, lock.Close())
	}
	return data, lock, nil
}

// announce tells other commands how to reach the stack.
func (f folder) announce(cfg config.Config) error {
	text, err := cfg.Export()
	if err != nil {
		return err
	}
	return writePrivate(f.path(runningFile), text)
}

func (f folder) withdraw() error { return os.RemoveAll(f.path(runningFile)) }

// lockEngine waits until no engine runs in its folder, which it makes if it is missing.
func (f folder) lockEngine(ctx context.Context, name Name) (*os.File, error) {
	dir := f.path(string(name))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock, err := acquire(ctx, filepath.Join(dir, lockFile), orphanGrace)
	if err != nil {
		return nil, fmt.Errorf("waiting for the last one to leave %s: %w", dir, err)
	}
	if err := os.RemoveAll(filepath.Join(dir, pidFile)); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

// hasData reports whether any engine has run in the folder.
func (f folder) hasData() bool {
	for name, store := range storages {
		if exists(filepath.Join(f.path(string(name)), store.dir)) {
			return true
		}
	}
	return false
}

func readJSON[T any](path string) (T, error) {
	var value T
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &value)
	}
	return value, err
}

func writeJSON[T any](path string, value T) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return writePrivate(path, append(text, '\n'))
}

// writePrivate replaces a file at once, readable by its owner alone.
func writePrivate(path string, text []byte) error {
	return renameio.WriteFile(path, text, 0o600, renameio.WithTempDir(filepath.Dir(path)))
}

package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"
)

const (
	lockFile     = "lock"
	identityFile = "engines.json"

	// releaseGrace is how long a process that was just killed gets to release a lock or a port.
	releaseGrace = time.Second
)

// DefaultDir returns the user's own data folder.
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

// folder is the path of a data folder.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

// engineDir returns the folder of an engine's settings, output and data.
func (f folder) engineDir(name Name) string { return f.path(string(name)) }

// dataDir returns the folder of an engine's data alone.
func (f folder) dataDir(name Name) string {
	return filepath.Join(f.engineDir(name), storages[name].dir)
}

// lockFolder makes a data folder if it is missing, and keeps other stacks out of it until the file is closed.
func lockFolder(ctx context.Context, dir string) (folder, *os.File, error) {
	absolute, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(absolute, 0o700)
	}
	if err != nil {
		return "", nil, fmt.Errorf("data folder: %w: pass another with --data", err)
	}
	data := folder(absolute)
	lock, err := acquireLock(ctx, data.path(lockFile), releaseGrace)
	if errors.Is(err, errLocked) {
		const advice = "stop it, or pass another folder with --data"
		return "", nil, fmt.Errorf("another pricetide is already running in %s: %s", dir, advice)
	}
	if err != nil {
		return "", nil, fmt.Errorf("data folder: %w", err)
	}
	if err := data.removeRunningConfig(); err != nil {
		return "", nil, errors.Join(err, lock.Close())
	}
	return data, lock, nil
}

// lockEngine locks an engine's folder, once any earlier child has left it. It makes the folder if it is missing.
func (f folder) lockEngine(ctx context.Context, name Name) (*os.File, error) {
	dir := f.engineDir(name)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock, err := acquireLock(ctx, filepath.Join(dir, lockFile), orphanGrace)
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
	return slices.ContainsFunc(allEngines, func(name Name) bool { return exists(f.dataDir(name)) })
}

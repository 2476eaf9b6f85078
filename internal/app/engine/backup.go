package engine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"syscall"
	"time"

	"github.com/google/renameio/v2"

	"github.com/pricetide/pricetide/internal/config"
)

const (
	// freezeLimit is well within the time after which the supervisor replaces a silent engine.
	freezeLimit = 10 * time.Second
	// engineWait is how long a backup waits for an engine that is restarting.
	engineWait = 10 * time.Second
	// backupWait is how long a backup waits for another backup.
	backupWait = time.Minute
)

// ErrNotEmbedded refuses a backup that would lack a server's data.
var ErrNotEmbedded = errors.New("a backup holds only the embedded engines, and this installation names a server of " +
	"its own: stop every pricetide process, and back each server up with its own tools")

// NamesServer reports whether a config keeps any engine from being embedded.
func NamesServer(cfg config.Config) bool {
	return len(Options{Config: cfg}.embedded()) < len(allEngines)
}

// Backup writes a data folder as it is at one moment to a gzipped tar file, which only its owner can read.
// Running engines are paused while their files are listed. The file appears only when it is whole.
func Backup(ctx context.Context, dir, path string) error {
	data := folder(dir)
	if !exists(data.path(identityFile)) {
		return fmt.Errorf("%s is not a data folder: pass the --data that `pricetide up` is run with", dir)
	}
	archive, err := renameio.NewPendingFile(path,
		renameio.WithTempDir(filepath.Dir(path)), renameio.WithStaticPermissions(0o600))
	if err != nil {
		return fmt.Errorf("writing the backup: %w", err)
	}
	defer archive.Cleanup() //nolint:errcheck // It only removes a file that is not whole.

	files, err := data.snapshot(ctx)
	if errors.Is(err, syscall.EMFILE) {
		return fmt.Errorf("%w: raise the limit with `ulimit -n`", err)
	}
	if err != nil {
		return err
	}
	defer files.close()
	if err := files.archive(ctx, archive); err != nil {
		return fmt.Errorf("writing the backup: %w", err)
	}
	return archive.CloseAtomicallyReplace()
}

// snapshot captures the folder, whether or not a stack runs in it.
func (f folder) snapshot(ctx context.Context) (snapshot, error) {
	lock, err := acquireLock(ctx, f.path(lockFile), 0)
	if errors.Is(err, errLocked) {
		return f.snapshotRunning(ctx)
	}
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	for _, name := range allEngines {
		if !exists(f.dataDir(name)) {
			return nil, fmt.Errorf("%s has no data of %s: if that was lost, `pricetide up` rebuilds it; otherwise %w",
				f, name, ErrNotEmbedded)
		}
	}
	return f.captureStable(ctx)
}

func (f folder) snapshotRunning(ctx context.Context) (snapshot, error) {
	// Backups take turns. Otherwise the first to finish would thaw the engines while the other lists their files.
	turn, err := acquireLock(ctx, f.path("backup.lock"), backupWait)
	if err != nil {
		return nil, fmt.Errorf("waiting for another backup: %w", err)
	}
	defer turn.Close()
	if err := f.refuseNamedServers(); err != nil {
		return nil, err
	}
	var thaw func()
	err = retryWithin(ctx, engineWait, func() (err error) {
		thaw, err = f.freeze()
		return err
	})
	if err != nil {
		return nil, err
	}
	defer thaw()
	ctx, cancel := context.WithTimeoutCause(ctx, freezeLimit, errors.New("listing the files took too long"))
	defer cancel()
	return f.captureStable(ctx)
}

// refuseNamedServers returns ErrNotEmbedded if the running stack uses any server that is not embedded.
func (f folder) refuseNamedServers() error {
	running, err := Find(string(f))
	if err != nil {
		return err
	}
	id, err := readJSON[identity](f.path(identityFile))
	if err != nil {
		return err
	}
	addresses := map[Name][]string{
		Redis:      running.Redis.Addresses,
		Broker:     running.Kafka.Brokers,
		ClickHouse: running.ClickHouse.Addresses,
	}
	for name, used := range addresses {
		if len(used) != 1 || used[0] != loopback(*id.portsOf(name)[0]) {
			return ErrNotEmbedded
		}
	}
	return nil
}

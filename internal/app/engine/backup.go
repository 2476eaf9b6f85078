package engine

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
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

func (f folder) snapshot(ctx context.Context) (snapshot, error) {
	lock, err := acquire(ctx, f.path(lockFile), 0)
	if errors.Is(err, errLocked) {
		return f.snapshotRunning(ctx)
	}
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	for _, name := range allEngines {
		if !exists(filepath.Join(f.path(string(name)), storages[name].dir)) {
			return nil, fmt.Errorf("%s has no data of %s: if that was lost, `pricetide up` rebuilds it; otherwise %w",
				f, name, ErrNotEmbedded)
		}
	}
	return f.captureSteady(ctx)
}

func (f folder) snapshotRunning(ctx context.Context) (snapshot, error) {
	// The first of two backups to finish would let the engines go on under the other.
	turn, err := acquire(ctx, f.path("backup.lock"), time.Minute)
	if err != nil {
		return nil, fmt.Errorf("waiting for another backup: %w", err)
	}
	defer turn.Close()
	if err := f.refuseNamedServers(); err != nil {
		return nil, err
	}
	var thaw func()
	err = tryFor(ctx, engineWait, func() (err error) {
		thaw, err = f.freeze()
		return err
	})
	if err != nil {
		return nil, err
	}
	defer thaw()
	ctx, cancel := context.WithTimeoutCause(ctx, freezeLimit, errors.New("listing the files took too long"))
	defer cancel()
	return f.captureSteady(ctx)
}

// refuseNamedServers finds out from the running stack's config whether all its servers are the embedded ones.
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
		Redis: running.Redis.Addresses, Broker: running.Kafka.Brokers, ClickHouse: running.ClickHouse.Addresses,
	}
	for name, used := range addresses {
		if len(used) != 1 || used[0] != loopback(*id.portsOf(name)[0]) {
			return ErrNotEmbedded
		}
	}
	return nil
}

func (f folder) captureSteady(ctx context.Context) (snapshot, error) {
	const tries = 20
	for range tries {
		if files, err := f.capture(ctx); !errors.Is(err, errChanging) {
			return files, err
		}
	}
	return nil, errChanging
}

func (s snapshot) archive(ctx context.Context, w io.Writer) error {
	// Most of it is compressed already, and the stack needs the processor.
	compressor, err := gzip.NewWriterLevel(w, gzip.BestSpeed)
	if err != nil {
		return err
	}
	archive := tar.NewWriter(compressor)
	for _, e := range s {
		header, err := tar.FileInfoHeader(e.info, e.link)
		if err != nil {
			return err
		}
		header.Name = e.name
		if e.info.IsDir() {
			header.Name += "/"
		}
		if err := errors.Join(archive.WriteHeader(header), ctx.Err()); err != nil {
			return err
		}
		if err := e.writeTo(archive); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressor.Close())
}

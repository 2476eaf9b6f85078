package engine

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/pricetide/pricetide/internal/base/retry"
)

const retryInterval = 20 * time.Millisecond

var errLocked = errors.New("locked by another process")

// acquire takes an exclusive lock, which lasts until every process that has
// the file open has closed it or ended, however it ends.
func acquire(ctx context.Context, path string, wait time.Duration) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := tryFor(ctx, wait, func() error { return flock(file, syscall.LOCK_EX) }); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func isLocked(path string) (bool, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	defer file.Close()
	if err := flock(file, syscall.LOCK_SH); !errors.Is(err, errLocked) {
		return false, err
	}
	return true, nil
}

func flock(file *os.File, mode int) error {
	err := syscall.Flock(int(file.Fd()), mode|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return errLocked
	}
	return os.NewSyscallError("flock", err)
}

// tryFor calls try until it succeeds, and gives its last error once wait is over.
func tryFor(ctx context.Context, wait time.Duration, try func() error) error {
	deadline := time.Now().Add(wait)
	for {
		err := try()
		if err == nil || time.Now().After(deadline) {
			return err
		}
		if err := retry.Sleep(ctx, retryInterval); err != nil {
			return err
		}
	}
}

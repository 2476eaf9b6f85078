package engine

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"
)

var errLocked = errors.New("locked by another process")

// acquireLock takes an exclusive lock on a file, or returns errLocked once wait is over. The lock lasts
// until every process that has the file open has closed it or ended, however it ends.
func acquireLock(ctx context.Context, path string, wait time.Duration) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := retryWithin(ctx, wait, func() error { return flock(file, syscall.LOCK_EX) }); err != nil {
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

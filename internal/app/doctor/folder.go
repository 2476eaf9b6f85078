package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

const (
	mebibyte = 1 << 20
	gibibyte = 1 << 30

	// Less than minFreeBytes is a fault. It is twice the floor at which the compose stack's broker refuses writes.
	minFreeBytes = 512 * mebibyte
	// Less than lowFreeBytes, or than lowFreePercent of the disk, is a warning.
	lowFreeBytes   = 2 * gibibyte
	lowFreePercent = 5
	// Fewer free inodes than minFreeFiles is a fault.
	minFreeFiles = 1000
)

// checkFolder tries the data folder or, before the first start, the folder in which it will be made.
func (o Options) checkFolder(ctx context.Context) []Finding {
	dir := nearestExisting(o.Dir)
	if dir != o.Dir && o.Config.NamesEveryServer() {
		return []Finding{skipped(o.Dir + " does not exist, and no server is embedded")}
	}
	written := ok("a file was written in " + dir)
	if err := writeFile(dir); err != nil {
		written = fault("no file can be written in "+dir, err,
			"Free space on its disk, check that the disk is not read-only, and run this as the folder's owner.")
	}
	findings := []Finding{written, checkDisk(dir)}
	if dir == o.Dir {
		findings = append(findings, judgeStoredTime("a file in the folder", lastModified(ctx, dir)))
	}
	return findings
}

func nearestExisting(path string) string {
	for {
		_, err := os.Stat(path)
		if !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
			return path
		}
		path = filepath.Dir(path)
	}
}

func writeFile(dir string) error {
	file, err := os.CreateTemp(dir, ".doctor-")
	if err != nil {
		return err
	}
	_, err = file.WriteString("pricetide doctor\n")
	return errors.Join(err, file.Sync(), file.Close(), os.Remove(file.Name()))
}

func checkDisk(dir string) Finding {
	var disk syscall.Statfs_t
	if err := syscall.Statfs(dir, &disk); err != nil {
		return fault("the disk's free space cannot be read", err, "Check that the disk is mounted.")
	}
	// A file system that has no limit on files reports a total of zero.
	if disk.Files > 0 && disk.Ffree < minFreeFiles {
		return fault(fmt.Sprintf("the disk has room for only %d more files", disk.Ffree), nil,
			"Delete files that you do not need, or move the folder to a disk with more inodes.")
	}
	blockSize := uint64(disk.Bsize)
	return judgeSpace("the disk", disk.Bavail*blockSize, disk.Blocks*blockSize)
}

func judgeSpace(disk string, free, total uint64) Finding {
	const advice = "Free space or enlarge the disk. Lower values under retention in the config keep less history."
	summary := fmt.Sprintf("%s has %.1f GiB free of %.1f", disk, float64(free)/gibibyte, float64(total)/gibibyte)
	switch {
	case free < minFreeBytes:
		return fault(summary, nil, advice)
	case free < lowFreeBytes, free < total/100*lowFreePercent:
		return warning(summary, nil, advice)
	default:
		return ok(summary)
	}
}

// lastModified gives the latest time at which a file under dir was written.
// It passes over what it cannot read, since running servers delete files all the time.
func lastModified(ctx context.Context, dir string) time.Time {
	var latest time.Time
	_ = fs.WalkDir(os.DirFS(dir), ".", func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return ctx.Err()
		}
		info, err := entry.Info()
		if err == nil && info.ModTime().After(latest) {
			latest = info.ModTime()
		}
		return ctx.Err()
	})
	return latest
}

package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// damagedDir holds copies of damaged files, in a folder for each repair.
	damagedDir = "damaged"
	// maxCopies is how many repair folders are kept for each engine.
	maxCopies = 3
	// copyLife bounds how long a deleted account lingers in a copy.
	copyLife = 30 * 24 * time.Hour
	// copyLayout is the time in the name of a repair's folder.
	copyLayout = "20060102T150405.000Z"
)

// newCopyDir makes the folder for one repair, and deletes the engine's oldest if there are too many.
func (f folder) newCopyDir(name Name) (string, error) {
	if err := f.pruneCopies(name, maxCopies-1); err != nil {
		return "", err
	}
	dir := filepath.Join(f.path(damagedDir), string(name)+"-"+time.Now().UTC().Format(copyLayout))
	return dir, os.MkdirAll(dir, 0o700)
}

// pruneCopies keeps an engine's newest copies. ClickHouse's copies do not expire,
// since they may hold history that is nowhere else.
func (f folder) pruneCopies(name Name, keep int) error {
	entries, err := os.ReadDir(f.path(damagedDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range slices.Backward(entries) {
		madeAt, parseErr := time.Parse(copyLayout, strings.TrimPrefix(entry.Name(), string(name)+"-"))
		if parseErr != nil {
			continue
		}
		keep--
		if keep < 0 || (name != ClickHouse && time.Since(madeAt) > copyLife) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(f.path(damagedDir), entry.Name())))
		}
	}
	return err
}

// setAside moves a file or folder out of an engine's way, and returns the folder that it is now in.
func (f folder) setAside(name Name, path string) (string, error) {
	dir, err := f.newCopyDir(name)
	if err != nil {
		return "", err
	}
	target := filepath.Join(dir, filepath.Base(path))
	if os.Rename(path, target) == nil {
		return dir, nil
	}
	// The engine's folder may be on a volume of its own.
	if err := os.CopyFS(target, os.DirFS(path)); err != nil {
		return "", fmt.Errorf("moving %s to %s: %w", path, dir, errors.Join(err, os.RemoveAll(dir)))
	}
	return dir, os.RemoveAll(path)
}

// keepCopy copies a file that is about to be repaired, and returns the folder of the copy.
func (f folder) keepCopy(name Name, path string) (string, error) {
	dir, err := f.newCopyDir(name)
	if err != nil {
		return "", err
	}
	if err := copyFile(filepath.Join(dir, filepath.Base(path)), path); err != nil {
		return "", errors.Join(err, os.RemoveAll(dir))
	}
	return dir, nil
}

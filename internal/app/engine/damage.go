package engine

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// damagedDir holds copies of damaged files, in a folder for each repair.
	damagedDir = "damaged"
	// maxCopies is how many of those are kept for each engine.
	maxCopies = 3
	// copyLife bounds how long a deleted account lingers in a copy.
	copyLife   = 30 * 24 * time.Hour
	copyLayout = "20060102T150405.000Z"
)

// Repair is something that was done to damaged files so that an engine could start.
type Repair struct {
	Engine Name
	// What is a sentence about the damage and the repair.
	What string
	// Copy is the folder that holds what was damaged, or empty.
	Copy string
}

func (r Repair) String() string {
	if r.Copy == "" {
		return r.What
	}
	return fmt.Sprintf("%s A copy of what was damaged is in %s.", r.What, r.Copy)
}

// repairLog logs repairs, and holds the latest until they are taken.
type repairLog struct {
	logger *slog.Logger

	mu      sync.Mutex
	pending []Repair
}

func (l *repairLog) add(repair Repair) {
	const most = 20
	l.logger.Warn("repaired the data folder", "engine", repair.Engine, "repair", repair.What, "copy", repair.Copy)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending = append(l.pending[max(0, len(l.pending)-most+1):], repair)
}

// TakeRepairs gives the repairs that were made since it was last called.
func (e *Engines) TakeRepairs() []Repair {
	l := e.repairs
	l.mu.Lock()
	defer l.mu.Unlock()
	taken := l.pending
	l.pending = nil
	return taken
}

// newCopyDir makes the folder for one repair, in place of the engine's oldest if there are too many.
func (f folder) newCopyDir(name Name) (string, error) {
	if err := f.pruneCopies(name, maxCopies-1); err != nil {
		return "", err
	}
	dir := filepath.Join(f.path(damagedDir), string(name)+"-"+time.Now().UTC().Format(copyLayout))
	return dir, os.MkdirAll(dir, 0o700)
}

// pruneCopies keeps an engine's newest copies. Those of ClickHouse do not expire,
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

// setAside moves a file or folder out of an engine's way, and gives the folder that it is now in.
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

// keepCopy copies a file that is about to be repaired, and gives the folder of the copy.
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

func copyFile(to, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

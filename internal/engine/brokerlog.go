package engine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// brokerLog is the folder that holds the broker's topics.
//
// kfake compacts a partition by deleting its files and then writing new ones,
// so a kill in between would lose every user or watch in it. Compaction
// therefore runs only at start, before any client is served, while hard links
// keep the old files.
type brokerLog string

func (l brokerLog) snapshot() string { return string(l) + ".snapshot" }

// scratch holds a snapshot that is being made or removed, and so is not whole.
func (l brokerLog) scratch() string { return string(l) + ".scratch" }

// guard runs rewrite, which may delete and create files but not change them,
// so that rollBack can undo it if it is cut short.
func (l brokerLog) guard(rewrite func()) error {
	if err := linkTree(string(l), l.scratch()); err != nil {
		return err
	}
	if err := os.Rename(l.scratch(), l.snapshot()); err != nil {
		return err
	}
	rewrite()
	if err := os.Rename(l.snapshot(), l.scratch()); err != nil {
		return err
	}
	return os.RemoveAll(l.scratch())
}

func (l brokerLog) rollBack() error {
	if err := os.RemoveAll(l.scratch()); err != nil {
		return err
	}
	if _, err := os.Stat(l.snapshot()); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := os.RemoveAll(string(l)); err != nil {
		return err
	}
	return os.Rename(l.snapshot(), string(l))
}

// linkTree mirrors a folder, as hard links, into a new one beside it.
func linkTree(from, to string) error {
	parent, err := os.OpenRoot(filepath.Dir(from))
	if err != nil {
		return err
	}
	defer parent.Close()
	from, to = filepath.Base(from), filepath.Base(to)
	return fs.WalkDir(parent.FS(), from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		target := to + strings.TrimPrefix(path, from)
		if entry.IsDir() {
			return parent.Mkdir(target, 0o700)
		}
		return parent.Link(path, target)
	})
}

package broker

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pricetide/pricetide/internal/app/engine/broker/commitlog"
)

const (
	metaFile = "meta.json"
	// folderVersion is the layout that this broker writes.
	folderVersion = 2

	fileMode   = 0o600
	folderMode = 0o700
)

type folderMeta struct {
	Version int `json:"version"`
}

// prepareFolder makes the folder if it is missing, and returns the version of its layout, or zero if it names none.
func prepareFolder(dir string) (version int, err error) {
	if err := undoInterruptedCompaction(dir); err != nil {
		return 0, err
	}
	if err := os.MkdirAll(filepath.Join(dir, partitionsFolder), folderMode); err != nil {
		return 0, err
	}
	// A name that begins with a dot is a file that was being written when the broker was killed.
	if err := removeMatches(dir, ".*"); err != nil {
		return 0, err
	}
	meta, err := readJSON[folderMeta](filepath.Join(dir, metaFile))
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, ErrDamaged):
		return 0, err
	case meta.Version > folderVersion:
		return 0, errors.New("a later version of pricetide wrote it: run that version, or go back to a backup")
	}
	return meta.Version, nil
}

func removeMatches(dir string, patterns ...string) error {
	for _, pattern := range patterns {
		names, err := fs.Glob(os.DirFS(dir), pattern)
		for _, name := range names {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, name)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func readJSON[T any](path string) (T, error) {
	var value T
	text, err := os.ReadFile(path)
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(text, &value); err != nil {
		return value, fmt.Errorf("%w: %s: %w", ErrDamaged, path, err)
	}
	return value, nil
}

func writeJSON[T any](path string, value T) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return commitlog.WriteFile(path, text)
}

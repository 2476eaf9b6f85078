package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"
)

// maxLogBytes is the size at which an engine's output file is rotated. One earlier file is kept.
const maxLogBytes = 4 << 20

// upkeep bounds the files that would otherwise grow for as long as the engine runs.
func (s *supervisor) upkeep(ctx context.Context) error {
	err := errors.Join(rotateLog(filepath.Join(s.dir(), logFile)), s.folder.pruneCopies(s.name, maxCopies))
	if s.compact != nil {
		err = errors.Join(err, s.compact(ctx, s.dir()))
	}
	return err
}

// rotateLog empties a large file in place, since the engine keeps it open.
func rotateLog(path string) error {
	info, err := os.Stat(path)
	if err != nil || info.Size() <= maxLogBytes {
		return err
	}
	return errors.Join(copyFile(path+".1", path), os.Truncate(path, 0))
}

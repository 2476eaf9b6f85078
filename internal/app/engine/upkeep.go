package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/config"
)

const (
	// maxLogBytes bounds an engine's output file, and the one before it.
	maxLogBytes = 4 << 20
	// rewriteInterval bounds how long deleted data stays in Redis's log. Redis itself goes only by size.
	rewriteInterval = 24 * time.Hour
	rewrittenFile   = "rewritten.json"
)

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

// rewriteAOF has Redis replace its log by a snapshot, if that is due.
func rewriteAOF(ctx context.Context, server config.Redis, dir string) error {
	stamp := filepath.Join(dir, rewrittenFile)
	last, err := readJSON[time.Time](stamp)
	if err != nil {
		return writeJSON(stamp, time.Now())
	}
	if time.Since(last).Abs() < rewriteInterval {
		return nil
	}
	client, err := connect.Redis(server)
	if err != nil {
		return err
	}
	defer client.Close()
	if err := client.BgRewriteAOF(ctx).Err(); err != nil {
		return fmt.Errorf("rewriting Redis's log: %w", err)
	}
	return writeJSON(stamp, time.Now())
}

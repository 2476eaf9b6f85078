package engine

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/config"
)

const (
	// rewriteInterval bounds how long deleted data stays in Redis's log. Redis itself rewrites only by size.
	rewriteInterval = 24 * time.Hour
	// rewrittenFile holds the time of the last rewrite.
	rewrittenFile = "rewritten.json"
)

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

package history

import (
	"context"
	"log/slog"

	"github.com/pricetide/pricetide/clickhouse"
	"github.com/pricetide/pricetide/internal/base/topics"
	"github.com/pricetide/pricetide/pipeline"
)

// bookmarks is ClickHouse as the pipeline.Destination of one sink.
type bookmarks struct {
	p            *pipeline.Pipeline
	db           *clickhouse.DB
	stage, topic string
	// onLoss, if set, is called before lost rows are written again.
	onLoss func(context.Context, pipeline.Rewind) error
}

func (b bookmarks) Bookmarks(ctx context.Context) (map[int32]pipeline.Bookmark, error) {
	return b.db.Bookmarks(ctx, b.stage)
}

func (b bookmarks) SaveBookmarks(ctx context.Context, marks map[int32]pipeline.Bookmark) error {
	return b.db.SaveBookmarks(ctx, b.stage, marks)
}

func (b bookmarks) Rewinding(ctx context.Context, rewind pipeline.Rewind) error {
	if rewind.Truncated {
		logID, err := topics.Of(b.p).LogID(ctx, b.topic)
		if err != nil {
			return err
		}
		if err := b.db.BeginEpoch(ctx, logID); err != nil {
			return err
		}
	}
	if len(rewind.Missing) == 0 {
		return nil
	}
	level := slog.LevelWarn
	if rewind.Unmarked {
		level = slog.LevelInfo // This is expected after an upgrade from a version that kept no bookmarks.
	}
	b.p.Logger().Log(ctx, level, "ClickHouse's bookmarks are missing or behind, so the stage rewinds",
		"stage", b.stage, "topic", b.topic, "oldest_record", rewind.Oldest, "some_expired", rewind.Expired)
	if b.onLoss == nil {
		return nil
	}
	return b.onLoss(ctx, rewind)
}

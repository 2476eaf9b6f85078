package history

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/pricetide/pricetide/pipeline"
)

// bookmarkRow is a row of internal_bookmarks.
type bookmarkRow struct {
	pipeline.Bookmark
	stage     string
	partition int32
}

var bookmarksTable = table[bookmarkRow]{name: "internal_bookmarks", columns: []column[bookmarkRow]{
	columnOf("stage", func(b bookmarkRow) string { return b.stage }),
	columnOf("partition_id", func(b bookmarkRow) int32 { return b.partition }),
	columnOf("log_id", func(b bookmarkRow) string { return b.LogID }),
	columnOf("next_offset", func(b bookmarkRow) int64 { return b.Offset }),
	columnOf("newest_ms", func(b bookmarkRow) int64 { return b.NewestMs }),
}}

// bookmarks is ClickHouse as the pipeline.Destination of one sink.
type bookmarks struct {
	*keeper
	stage, topic string
	onLoss       func(context.Context, pipeline.Rewind) error
}

func (b bookmarks) Bookmarks(ctx context.Context) (map[int32]pipeline.Bookmark, error) {
	const query = `SELECT partition_id, log_id, next_offset, newest_ms FROM internal_bookmarks FINAL WHERE stage = ?`
	rows, err := b.db.conn.Query(ctx, query, b.stage)
	if err != nil {
		b.noteFailure(err)
		return nil, fmt.Errorf("read bookmarks: %w", err)
	}
	defer rows.Close()
	marks := map[int32]pipeline.Bookmark{}
	for rows.Next() {
		var row bookmarkRow
		if err := rows.Scan(&row.partition, &row.LogID, &row.Offset, &row.NewestMs); err != nil {
			return nil, err
		}
		marks[row.partition] = row.Bookmark
	}
	b.noteFailure(rows.Err())
	return marks, rows.Err()
}

func (b bookmarks) SaveBookmarks(ctx context.Context, marks map[int32]pipeline.Bookmark) error {
	rows := make([]bookmarkRow, 0, len(marks))
	for partition, mark := range marks {
		rows = append(rows, bookmarkRow{Bookmark: mark, stage: b.stage, partition: partition})
	}
	return bookmarksTable.insert(ctx, b.db, rows)
}

func (b bookmarks) Rewinding(ctx context.Context, rewind pipeline.Rewind) error {
	if rewind.Truncated {
		if err := newEpochs(b.p, b.db, b.topic).begin(ctx); err != nil {
			return err
		}
	}
	if len(rewind.Missing) == 0 {
		return nil
	}
	level := slog.LevelWarn
	if rewind.Unmarked {
		level = slog.LevelInfo // So it is after an upgrade from a version that kept no bookmarks.
	}
	b.p.Logger().Log(ctx, level, "ClickHouse's bookmarks are missing or behind, so the stage rewinds",
		"stage", b.stage, "topic", b.topic, "oldest_record", rewind.Oldest, "some_expired", rewind.Expired)
	if b.onLoss == nil {
		return nil
	}
	return b.onLoss(ctx, rewind)
}

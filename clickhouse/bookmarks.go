package clickhouse

import (
	"context"
	"fmt"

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

// Bookmarks gives how far a sink has written each partition of its topic.
func (db *DB) Bookmarks(ctx context.Context, stage string) (map[int32]pipeline.Bookmark, error) {
	const query = `SELECT partition_id, log_id, next_offset, newest_ms FROM internal_bookmarks FINAL WHERE stage = ?`
	rows, err := db.conn.Query(ctx, query, stage)
	if err != nil {
		db.NoteFailure(err)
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
	db.NoteFailure(rows.Err())
	return marks, rows.Err()
}

// SaveBookmarks records how far a sink has written some partitions.
func (db *DB) SaveBookmarks(ctx context.Context, stage string, marks map[int32]pipeline.Bookmark) error {
	rows := make([]bookmarkRow, 0, len(marks))
	for partition, mark := range marks {
		rows = append(rows, bookmarkRow{Bookmark: mark, stage: stage, partition: partition})
	}
	return bookmarksTable.insert(ctx, db, rows)
}

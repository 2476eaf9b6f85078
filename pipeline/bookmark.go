package pipeline

import (
	"context"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pricetide/pricetide/internal/base/topics"
	"github.com/pricetide/pricetide/pipeline/internal/checkpoint"
)

// Bookmark says how far a consumer has read one partition.
type Bookmark struct {
	// LogID identifies the log that Offset is in. A topic that is deleted and created again has a new one.
	LogID string
	// Offset is the next to read.
	Offset int64
	// NewestMs, in Unix milliseconds, is at least the time of every record before Offset. Zero is unknown.
	NewestMs int64
}

func bookmarkOf(saved checkpoint.Saved) Bookmark {
	return Bookmark{
		LogID:    saved.Checkpoint.GetLogId(),
		Offset:   saved.Checkpoint.GetOffset(),
		NewestMs: saved.Checkpoint.GetNewestRecordMs(),
	}
}

// newestOf raises a bookmark's NewestMs to cover more records.
func newestOf(newestMs int64, records []*kgo.Record) int64 {
	for _, record := range records {
		newestMs = max(newestMs, record.Timestamp.UnixMilli())
	}
	return newestMs
}

// logBounds is what the broker says of one partition, for a bookmark to be compared with.
type logBounds struct {
	logID      string
	start, end int64
	// committed is the group's commit. It is zero or negative if there is none.
	committed int64
}

// hasCommitPast reports whether the group has finished with the record at an offset.
// A commit beyond the log's end is about records that are gone, and does not count.
func (l logBounds) hasCommitPast(offset int64) bool {
	return offset < l.committed && l.committed <= l.end
}

// boundsOf describes some partitions of a topic, given the group's commits in them.
func (p *Pipeline) boundsOf(ctx context.Context, name string, commits map[int32]int64) (map[int32]logBounds, error) {
	logID, err := p.broker.LogID(ctx, name)
	if err != nil {
		return nil, err
	}
	topic := p.broker.FullName(name)
	starts, ends, err := p.broker.ListBounds(ctx, topic)
	if err != nil {
		return nil, err
	}
	bounds := make(map[int32]logBounds, len(commits))
	for id, committed := range commits {
		start, err := topics.OffsetOf(starts, topic, id)
		if err != nil {
			return nil, err
		}
		end, err := topics.OffsetOf(ends, topic, id)
		if err != nil {
			return nil, err
		}
		bounds[id] = logBounds{logID: logID, start: start, end: end, committed: committed}
	}
	return bounds, nil
}

// commitsOf reads the offsets of an assignment, which are the group's commits.
func commitsOf(offsets map[int32]kgo.Offset) map[int32]int64 {
	commits := make(map[int32]int64, len(offsets))
	for id, offset := range offsets {
		commits[id] = offset.EpochOffset().Offset
	}
	return commits
}

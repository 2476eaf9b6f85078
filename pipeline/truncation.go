package pipeline

import (
	"context"
	"time"

	"github.com/pricetide/pricetide/internal/base/topics"
)

// Truncation says that a topic has lost its newest records, so that their offsets go to new ones.
type Truncation struct {
	broker *topics.Client
	// firstLost holds the first lost offset of each partition that is affected.
	firstLost map[int32]int64
}

// Covers reports whether the record that once had this partition key and offset may be lost.
func (t Truncation) Covers(partitionKey string, offset int64) bool {
	first, isAffected := t.firstLost[t.broker.PartitionFor(partitionKey)]
	return isAffected && offset >= first
}

// IsZero reports whether nothing is lost.
func (t Truncation) IsZero() bool { return len(t.firstLost) == 0 }

func (t Truncation) affects(partition int32) bool {
	_, isAffected := t.firstLost[partition]
	return isAffected
}

// FullTruncation gives the truncation of a topic that has lost all its records.
func (p *Pipeline) FullTruncation() Truncation {
	firstLost := make(map[int32]int64, p.broker.Partitions())
	for id := range p.broker.Partitions() {
		firstLost[id] = 0
	}
	return Truncation{broker: p.broker, firstLost: firstLost}
}

// findTruncation finds the partitions of a topic that have lost records from before their bookmarks.
//
// A log's end alone does not show that, since new records take the lost ones' offsets. Their times do:
// a record that lies before the bookmark, but is newer than all that was read, has replaced a lost one.
func (p *Pipeline) findTruncation(ctx context.Context, name string, bookmarks map[int32]Bookmark) (Truncation, error) {
	endQueries := map[int32]int64{}
	newerQueries := map[int32]int64{}
	for id, bookmark := range bookmarks {
		if bookmark.Offset == 0 {
			continue
		}
		endQueries[id] = topics.EndOfLog
		if bookmark.NewestMs > 0 {
			newerQueries[id] = bookmark.NewestMs + 1
		}
	}
	ends, err := p.broker.OffsetsAt(ctx, name, endQueries)
	if err != nil {
		return Truncation{}, err
	}
	firstNewer, err := p.broker.OffsetsAt(ctx, name, newerQueries)
	if err != nil {
		return Truncation{}, err
	}
	firstLost := map[int32]int64{}
	for id, end := range ends {
		bookmark := bookmarks[id]
		firstUnread := end.Offset
		if newer, found := firstNewer[id]; found {
			firstUnread = min(firstUnread, newer.Offset)
		}
		if firstUnread >= bookmark.Offset {
			continue
		}
		if bookmark.NewestMs == 0 || bookmark.NewestMs > time.Now().UnixMilli() {
			firstUnread = 0 // Times cannot separate the new records from the old, so all are read again.
		}
		firstLost[id] = firstUnread
	}
	return Truncation{broker: p.broker, firstLost: firstLost}, nil
}

func (c *consumer) warnOfTruncation(partition int32, from, to int64) {
	c.p.Logger().Warn("the broker lost records that the stage had read, so the stage goes on from what is left",
		"stage", c.stage, "partition", partition, "from", from, "to", to)
}

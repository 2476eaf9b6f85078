package pipeline

import (
	"context"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Bookmark says how far a stage has read one partition.
type Bookmark struct {
	// LogID is the incarnation of the topic that Offset counts in.
	LogID string
	// Offset is the next to read.
	Offset int64
	// NewestMs is a time that no record before Offset is stamped later than. Zero is unknown.
	NewestMs int64
}

// logBounds is what the broker says of a partition. Committed is negative if there is no commit.
type logBounds struct {
	id                    string
	start, committed, end int64
}

// hasCommitPast reports whether the group has finished with records from offset on.
// A commit beyond the log's end is about records that are gone, and says nothing.
func (l logBounds) hasCommitPast(offset int64) bool {
	return offset < l.committed && l.committed <= l.end
}

// newestOf raises a bookmark's time to cover more records.
func newestOf(newestMs int64, records []*kgo.Record) int64 {
	for _, record := range records {
		newestMs = max(newestMs, record.Timestamp.UnixMilli())
	}
	return newestMs
}

// truncations finds the partitions whose logs have lost records from before their bookmarks, and gives
// the offset to go on from in each. The log's end alone cannot tell, since new records take the lost ones'
// offsets. Their times can: a record before the bookmark that is newer than all that was read is unread.
func (p *Pipeline) truncations(ctx context.Context, topic string, marks map[int32]Bookmark) (map[int32]int64, error) {
	const latest = -1 // In place of a time, this asks for the log's end.
	endQueries, newerQueries := map[int32]int64{}, map[int32]int64{}
	for id, mark := range marks {
		if mark.Offset == 0 {
			continue
		}
		endQueries[id] = latest
		if mark.NewestMs > 0 {
			newerQueries[id] = mark.NewestMs + 1
		}
	}
	ends, err := p.offsetsAt(ctx, topic, endQueries)
	if err != nil {
		return nil, err
	}
	newer, err := p.offsetsAt(ctx, topic, newerQueries)
	if err != nil {
		return nil, err
	}
	cuts := map[int32]int64{}
	for id, end := range ends {
		mark, cut := marks[id], end.Offset
		if first, asked := newer[id]; asked && first.Offset >= 0 {
			cut = min(cut, first.Offset)
		}
		if cut >= mark.Offset {
			continue
		}
		if mark.NewestMs == 0 || mark.NewestMs > time.Now().UnixMilli() {
			cut = 0 // Times do not tell the new records from the old, so all are read again.
		}
		cuts[id] = cut
	}
	return cuts, nil
}

type listedOffset = kmsg.ListOffsetsResponseTopicPartition

// offsetsAt gives each partition's first record at or after a time of its own, which kadm cannot ask for.
// The offset is negative if there is none.
func (p *Pipeline) offsetsAt(
	ctx context.Context, topic string, timesMs map[int32]int64,
) (map[int32]listedOffset, error) {
	found := make(map[int32]listedOffset, len(timesMs))
	if len(timesMs) == 0 {
		return found, nil
	}
	asked := kmsg.NewListOffsetsRequestTopic()
	asked.Topic = topic
	for id, atMs := range timesMs {
		partition := kmsg.NewListOffsetsRequestTopicPartition()
		partition.Partition, partition.Timestamp = id, atMs
		asked.Partitions = append(asked.Partitions, partition)
	}
	request := kmsg.NewPtrListOffsetsRequest()
	request.Topics = append(request.Topics, asked)
	response, err := request.RequestWith(ctx, p.producer)
	if err != nil {
		return nil, fmt.Errorf("list the offsets of %s: %w", topic, err)
	}
	for _, answered := range response.Topics {
		for _, partition := range answered.Partitions {
			if err := kerr.ErrorForCode(partition.ErrorCode); err != nil {
				return nil, fmt.Errorf("list the offsets of partition %d of %s: %w", partition.Partition, topic, err)
			}
			found[partition.Partition] = partition
		}
	}
	return found, nil
}

// boundsOf describes partitions, given the group's commits in them.
func (p *Pipeline) boundsOf(ctx context.Context, name string, commits map[int32]int64) (map[int32]logBounds, error) {
	topic := p.opts.TopicPrefix + name
	logID, err := p.LogID(ctx, name)
	if err != nil {
		return nil, err
	}
	starts, err := p.admin.ListStartOffsets(ctx, topic)
	if err != nil {
		return nil, fmt.Errorf("list start offsets: %w", err)
	}
	ends, err := p.admin.ListEndOffsets(ctx, topic)
	if err != nil {
		return nil, fmt.Errorf("list end offsets: %w", err)
	}
	bounds := make(map[int32]logBounds, len(commits))
	for id, committed := range commits {
		start, err := offsetOf(starts, topic, id)
		if err != nil {
			return nil, err
		}
		end, err := offsetOf(ends, topic, id)
		if err != nil {
			return nil, err
		}
		bounds[id] = logBounds{id: logID, start: start, committed: committed, end: end}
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

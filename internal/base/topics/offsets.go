package topics

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Starts gives the offset of the oldest record that is kept, indexed by partition.
func (c *Client) Starts(ctx context.Context, name string) ([]int64, error) {
	return c.listOffsets(ctx, name, c.admin.ListStartOffsets)
}

// Ends gives the offset that the next record will get, indexed by partition.
func (c *Client) Ends(ctx context.Context, name string) ([]int64, error) {
	return c.listOffsets(ctx, name, c.admin.ListEndOffsets)
}

func (c *Client) listOffsets(
	ctx context.Context, name string, list func(context.Context, ...string) (kadm.ListedOffsets, error),
) ([]int64, error) {
	topic := c.FullName(name)
	listed, err := list(ctx, topic)
	if err != nil {
		return nil, fmt.Errorf("list the offsets of %s: %w", name, err)
	}
	offsets := make([]int64, c.partitions)
	for id := range c.partitions {
		offsets[id], err = OffsetOf(listed, topic, id)
		if err != nil {
			return nil, err
		}
	}
	return offsets, nil
}

// ListBounds gives where the partitions of some topics, given by full name, start and end.
// A partition that is unavailable does not fail the call, but has an error of its own: see [OffsetOf].
func (c *Client) ListBounds(ctx context.Context, topics ...string) (starts, ends kadm.ListedOffsets, err error) {
	starts, err = c.admin.ListStartOffsets(ctx, topics...)
	if err != nil {
		return nil, nil, fmt.Errorf("list start offsets: %w", err)
	}
	ends, err = c.admin.ListEndOffsets(ctx, topics...)
	if err != nil {
		return nil, nil, fmt.Errorf("list end offsets: %w", err)
	}
	return starts, ends, nil
}

// OffsetOf picks one partition's offset, or its error, from a list. The topic is given by full name.
func OffsetOf(listed kadm.ListedOffsets, topic string, partition int32) (int64, error) {
	found, ok := listed.Lookup(topic, partition)
	if !ok || found.Err != nil {
		cause := cmp.Or[error](found.Err, kerr.UnknownTopicOrPartition)
		return 0, fmt.Errorf("list offsets of partition %d of %s: %w", partition, topic, cause)
	}
	return found.Offset, nil
}

// Commits gives the offset that a stage has committed in each partition of a topic, or zero.
func (c *Client) Commits(ctx context.Context, stage, name string) (map[int32]int64, error) {
	fetched, err := c.admin.FetchOffsets(ctx, c.Group(stage))
	err = cmp.Or(err, fetched.Error())
	if err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return nil, fmt.Errorf("read the commits of stage %s: %w", stage, err)
	}
	commits := make(map[int32]int64, c.partitions)
	for id := range c.partitions {
		commit, _ := fetched.Lookup(c.FullName(name), id)
		commits[id] = commit.At
	}
	return commits, nil
}

// EndOfLog is the time that, in Kafka's protocol, asks for a partition's end. See [Client.OffsetsAt].
const EndOfLog = -1

// TimedOffset is a record's offset and its time in Unix milliseconds.
type TimedOffset struct{ Offset, TimeMs int64 }

// OffsetsAt gives each partition's first record at or after a time, and leaves out partitions that have none.
// Unlike kadm, it takes a different time for each partition.
func (c *Client) OffsetsAt(ctx context.Context, name string, timesMs map[int32]int64) (map[int32]TimedOffset, error) {
	found := make(map[int32]TimedOffset, len(timesMs))
	if len(timesMs) == 0 {
		return found, nil
	}
	topic := c.FullName(name)
	asked := kmsg.NewListOffsetsRequestTopic()
	asked.Topic = topic
	for id, atMs := range timesMs {
		partition := kmsg.NewListOffsetsRequestTopicPartition()
		partition.Partition = id
		partition.Timestamp = atMs
		asked.Partitions = append(asked.Partitions, partition)
	}
	request := kmsg.NewPtrListOffsetsRequest()
	request.Topics = append(request.Topics, asked)
	response, err := request.RequestWith(ctx, c.producer)
	if err != nil {
		return nil, fmt.Errorf("list the offsets of %s: %w", topic, err)
	}
	for _, answered := range response.Topics {
		for _, partition := range answered.Partitions {
			if err := kerr.ErrorForCode(partition.ErrorCode); err != nil {
				return nil, fmt.Errorf("list the offsets of partition %d of %s: %w", partition.Partition, topic, err)
			}
			if partition.Offset >= 0 {
				found[partition.Partition] = TimedOffset{Offset: partition.Offset, TimeMs: partition.Timestamp}
			}
		}
	}
	return found, nil
}

package topics

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	maxReadRecords = 5_000
	// maxReadSilence is how long a read waits for more records before it suspects that none are left.
	maxReadSilence = 5 * time.Second
	// endMarkerKey is the key of a tombstone whose only purpose is to give a log a last record.
	endMarkerKey = "end"
)

// ReadAll reads a topic from its start to where it ends now.
func (c *Client) ReadAll(ctx context.Context, name string, visit func([]*kgo.Record) error) error {
	starts, err := c.Starts(ctx, name)
	if err != nil {
		return err
	}
	ends, err := c.Ends(ctx, name)
	if err != nil {
		return err
	}
	return c.Read(ctx, name, starts, ends, visit)
}

// Read visits the records between two offsets of each partition, in order. It leaves out transaction markers.
func (c *Client) Read(ctx context.Context, name string, starts, ends []int64, visit func([]*kgo.Record) error) error {
	topic := c.FullName(name)
	offsets := map[int32]kgo.Offset{}
	unread := map[int32]bool{}
	for id := range c.partitions {
		if starts[id] < ends[id] {
			offsets[id] = kgo.NewOffset().At(starts[id])
			unread[id] = true
		}
	}
	if len(unread) == 0 {
		return nil
	}
	partitions := map[string]map[int32]kgo.Offset{topic: offsets}
	reader, err := c.NewKafkaClient(kgo.ConsumePartitions(partitions), kgo.KeepControlRecords())
	if err != nil {
		return err
	}
	defer reader.Close()

	for len(unread) > 0 {
		fetched, err := c.pollOrMarkEnds(ctx, reader, topic, unread)
		if err != nil {
			return fmt.Errorf("read %s: %w", name, err)
		}
		var records []*kgo.Record
		for _, record := range fetched {
			end := ends[record.Partition]
			if record.Offset+1 >= end {
				delete(unread, record.Partition)
			}
			if record.Offset < end && !record.Attrs.IsControl() {
				records = append(records, record)
			}
		}
		if err := visit(records); err != nil {
			return err
		}
	}
	return nil
}

// pollOrMarkEnds appends an end marker to the unread partitions if no record comes. Kafka removes an old tombstone
// even if it is the last record, and then neither this reader nor a stage could know that it has reached the end.
func (c *Client) pollOrMarkEnds(
	ctx context.Context, reader *kgo.Client, topic string, unread map[int32]bool,
) ([]*kgo.Record, error) {
	pollCtx, cancel := context.WithTimeout(ctx, maxReadSilence)
	defer cancel()
	fetches := reader.PollRecords(pollCtx, maxReadRecords)
	if err := fetches.Err(); ctx.Err() != nil || !errors.Is(err, context.DeadlineExceeded) {
		return fetches.Records(), err
	}
	var markers []*kgo.Record
	for id := range unread {
		markers = append(markers, &kgo.Record{Topic: topic, Partition: id, Key: []byte(endMarkerKey)})
	}
	return nil, c.Produce(ctx, markers)
}

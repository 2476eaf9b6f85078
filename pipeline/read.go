package pipeline

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	// maxReadSilence is how long a read waits for more before it suspects that nothing is left.
	maxReadSilence = 5 * time.Second
	// endMarkerKey is the key of a record that has no value, and only gives a log an end that can be read.
	endMarkerKey = "end"
)

// readAll reads a topic from its start to where it ends now.
func (t Topic[E]) readAll(ctx context.Context, p *Pipeline, visit func([]*kgo.Record) error) error {
	starts, err := t.offsets(ctx, p, AtStart())
	if err != nil {
		return err
	}
	ends, err := t.offsets(ctx, p, AtEnd())
	if err != nil {
		return err
	}
	return p.read(ctx, t.name, starts, ends, visit)
}

// read gives the records between two offsets of each partition, in order. It leaves out transaction markers.
func (p *Pipeline) read(ctx context.Context, name string, starts, ends []int64, visit func([]*kgo.Record) error) error {
	topic := p.opts.TopicPrefix + name
	offsets, unread := map[int32]kgo.Offset{}, map[int32]bool{}
	for id := range p.partitions {
		if starts[id] < ends[id] {
			offsets[id] = kgo.NewOffset().At(starts[id])
			unread[id] = true
		}
	}
	if len(unread) == 0 {
		return nil
	}
	client, err := p.newClient(kgo.ConsumePartitions(groupOffsets{topic: offsets}), kgo.KeepControlRecords())
	if err != nil {
		return err
	}
	defer client.Close()

	for len(unread) > 0 {
		fetched, err := p.pollOrMarkEnds(ctx, client, topic, unread)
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

// pollOrMarkEnds appends a marker to the unread partitions if nothing comes. Kafka removes an old tombstone
// even if it is the last record, and then no reader, this or a stage, could tell that it has reached the end.
func (p *Pipeline) pollOrMarkEnds(
	ctx context.Context, client *kgo.Client, topic string, unread map[int32]bool,
) ([]*kgo.Record, error) {
	pollCtx, cancel := context.WithTimeout(ctx, maxReadSilence)
	defer cancel()
	fetches := client.PollRecords(pollCtx, maxPollRecords)
	if err := fetches.Err(); ctx.Err() != nil || !errors.Is(err, context.DeadlineExceeded) {
		return fetches.Records(), err
	}
	var markers []*kgo.Record
	for id := range unread {
		markers = append(markers, &kgo.Record{Topic: topic, Partition: id, Key: []byte(endMarkerKey)})
	}
	return nil, p.produce(ctx, markers)
}

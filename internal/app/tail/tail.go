// Package tail prints a topic's records as JSON Lines.
package tail

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/config"
)

// Options pick the records.
type Options struct {
	Kafka config.Kafka
	Topic string
	// Last is how many records before each partition's end to start, unless All is set.
	Last int64
	// All starts at the first record.
	All bool
	// Follow waits for new records at the end.
	Follow bool
}

// Print writes a topic's records to out. It returns at the topic's end or, when following, once ctx ends.
func Print(ctx context.Context, out io.Writer, opts Options) error {
	if _, known := events[opts.Topic]; !known {
		topics := slices.Sorted(maps.Keys(events))
		return fmt.Errorf("there is no topic %.40q: choose from %s", opts.Topic, strings.Join(topics, ", "))
	}
	kafka, err := connect.Kafka(opts.Kafka)
	if err != nil {
		return err
	}
	client, err := kgo.NewClient(append(kafka, kgo.KeepControlRecords())...)
	if err != nil {
		return err
	}
	defer client.Close()
	ends, err := seek(ctx, client, opts)
	if err != nil {
		return fmt.Errorf("read topic %s: %w", opts.Topic, err)
	}

	encoder := json.NewEncoder(out)
	for opts.Follow || len(ends) > 0 {
		fetches := client.PollFetches(ctx)
		if ctx.Err() != nil {
			return nil //nolint:nilerr // Ctrl-C is how following ends.
		}
		if err := fetches.Err(); err != nil {
			return fmt.Errorf("read topic %s: %w", opts.Topic, err)
		}
		for record := range fetches.RecordsAll() {
			if record.Offset+1 >= ends[record.Partition] {
				delete(ends, record.Partition)
			}
			if isEndMarker(record) {
				continue
			}
			if err := encoder.Encode(lineOf(opts.Topic, record)); err != nil {
				return err
			}
		}
	}
	return nil
}

// isEndMarker reports whether a record was written only so that its partition has a last record to read.
func isEndMarker(record *kgo.Record) bool { return record.Value == nil && string(record.Key) == "end" }

// seek starts consuming, and returns the end of each partition that has records to read.
func seek(ctx context.Context, client *kgo.Client, opts Options) (map[int32]int64, error) {
	topic := opts.Kafka.TopicPrefix + opts.Topic
	admin := kadm.NewClient(client)
	starts, err := admin.ListStartOffsets(ctx, topic)
	if err != nil {
		return nil, err
	}
	ends, err := admin.ListEndOffsets(ctx, topic)
	if err != nil {
		return nil, err
	}
	offsets := map[int32]kgo.Offset{}
	unread := map[int32]int64{}
	for partition, end := range ends[topic] {
		from := starts[topic][partition].Offset
		if !opts.All {
			from = max(from, end.Offset-max(opts.Last, 0))
		}
		offsets[partition] = kgo.NewOffset().At(from)
		if from < end.Offset {
			unread[partition] = end.Offset
		}
	}
	client.AddConsumePartitions(map[string]map[int32]kgo.Offset{topic: offsets})
	return unread, ends.Error()
}

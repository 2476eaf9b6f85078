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
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// events has an empty event of each topic. Dead letters have none.
var events = map[string]proto.Message{
	pipeline.Users.Name():        &schemas.UserEvent{},
	pipeline.Watches.Name():      &schemas.Watch{},
	pipeline.Observations.Name(): &schemas.Observation{},
	pipeline.Changes.Name():      &schemas.ChangeEvent{},
	pipeline.Prices.Name():       &schemas.PriceEvent{},
	pipeline.Alerts.Name():       &schemas.Alert{},
	pipeline.Deliveries.Name():   &schemas.DeliveryEvent{},
	pipeline.DeadLetters:         nil,
}

// Options pick the records.
type Options struct {
	Kafka config.Kafka
	Topic string
	// Last is how many records before each partition's end to start, unless All is set.
	Last   int64
	All    bool
	Follow bool
}

type line struct {
	Partition int32             `json:"partition"`
	Offset    int64             `json:"offset"`
	Time      time.Time         `json:"time"`
	Key       string            `json:"key"`
	Event     json.RawMessage   `json:"event,omitempty"`
	Headers   map[string]string `json:"headers,omitempty"`
	// Tombstone is set for a record without a value, such as the one that follows a deletion.
	Tombstone bool `json:"tombstone,omitempty"`
	// Value is set for a record that holds no event.
	Value []byte `json:"value,omitempty"`
}

// Print returns at the topic's end or, when following, once ctx ends.
func Print(ctx context.Context, out io.Writer, opts Options) error {
	if _, known := events[opts.Topic]; !known {
		return fmt.Errorf("there is no topic %.40q: choose from %s", opts.Topic, strings.Join(slices.Sorted(maps.Keys(events)), ", "))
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
			if record.Value == nil && string(record.Key) == "end" {
				continue // It only gives a log an end that can be read.
			}
			if err := encoder.Encode(lineOf(opts.Topic, record)); err != nil {
				return err
			}
		}
	}
	return nil
}

// seek starts consuming, and gives the end of each partition that has records to read.
func seek(ctx context.Context, client *kgo.Client, opts Options) (map[int32]int64, error) {
	topic, admin := opts.Kafka.TopicPrefix+opts.Topic, kadm.NewClient(client)
	starts, err := admin.ListStartOffsets(ctx, topic)
	if err != nil {
		return nil, err
	}
	ends, err := admin.ListEndOffsets(ctx, topic)
	if err != nil {
		return nil, err
	}
	offsets, unread := map[int32]kgo.Offset{}, map[int32]int64{}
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

func lineOf(topic string, record *kgo.Record) line {
	printed := line{Partition: record.Partition, Offset: record.Offset, Time: record.Timestamp.UTC(), Key: string(record.Key)}
	if topic == pipeline.DeadLetters {
		printed.Headers = map[string]string{}
		for _, header := range record.Headers {
			if header.Key != "origin" {
				printed.Headers[header.Key] = string(header.Value)
			}
		}
	} else if record.Value == nil {
		printed.Tombstone = true
		return printed
	} else if event := events[topic].ProtoReflect().New().Interface(); proto.Unmarshal(record.Value, event) == nil {
		if user, ok := event.(*schemas.UserEvent); ok && user.GetChannel() != nil {
			user.GetChannel().Address, user.GetChannel().Secret = "", ""
		}
		printed.Event, _ = protojson.MarshalOptions{UseProtoNames: true}.Marshal(event) // What decoded, encodes.
		return printed
	}
	// A broken record of the users topic may still hold a secret.
	if users := pipeline.Users.Name(); topic != users && !strings.HasSuffix(printed.Headers["topic"], users) {
		printed.Value = record.Value
	}
	return printed
}

package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/retry"
)

const (
	awaitInterval = 50 * time.Millisecond
	// maxRecordBytes leaves room for a dead letter's headers within a broker's default limit.
	maxRecordBytes = 900 << 10
)

// Topic is a topic whose records are events of type E.
type Topic[E proto.Message] struct {
	name string
	// route gives the text that picks the partition, hashed as Kafka's default partitioner does.
	route func(E) string
	// key is set where compaction needs a finer key than the route.
	key func(E) string
	// deletes is set where some events end their key, and so are followed by a tombstone.
	deletes  func(E) bool
	validate func(E) error
}

// Position is where a record lies in its topic.
type Position struct {
	Partition int32
	Offset    int64
}

// Record is an event and its position.
type Record[E proto.Message] struct {
	Event E
	Position
	// Time is when it was produced, by the producer's clock.
	Time time.Time
}

// Name gives the topic's name, without any prefix.
func (t Topic[E]) Name() string { return t.name }

// Publish appends events in order and returns once the broker has acknowledged
// all of them. After an error, some may have been appended. A deletion is followed by its tombstone.
func (t Topic[E]) Publish(ctx context.Context, p *Pipeline, events ...E) ([]Position, error) {
	records := make([]*kgo.Record, len(events))
	produced := make([]*kgo.Record, 0, len(events))
	for i, event := range events {
		if err := cmp.Or(t.validate(event), validateArrival(event, time.Now())); err != nil {
			return nil, fmt.Errorf("publish to %s: %w", t.name, err)
		}
		record, err := t.encode(p, event)
		if err != nil {
			return nil, err
		}
		records[i] = record
		produced = append(produced, t.withTombstone(event, record)...)
	}
	if err := p.produce(ctx, produced); err != nil {
		return nil, fmt.Errorf("publish to %s: %w", t.name, err)
	}
	positions := make([]Position, len(records))
	for i, record := range records {
		positions[i] = Position{Partition: record.Partition, Offset: record.Offset}
	}
	return positions, nil
}

// Await returns once the named stage has finished with the records at these positions.
func (t Topic[E]) Await(ctx context.Context, p *Pipeline, stage string, positions []Position) error {
	waiting := map[int32]int64{}
	for _, position := range positions {
		waiting[position.Partition] = max(waiting[position.Partition], position.Offset)
	}
	for {
		// An error is as good as no progress: the group may not exist yet.
		commits, _ := p.admin.FetchOffsets(ctx, p.group(stage))
		for partition, offset := range waiting {
			if commit, ok := commits.Lookup(p.opts.TopicPrefix+t.name, partition); ok && commit.At > offset {
				delete(waiting, partition)
			}
		}
		if len(waiting) == 0 {
			return nil
		}
		if err := retry.Sleep(ctx, awaitInterval); err != nil {
			return fmt.Errorf("wait for the %s stage: %w", stage, err)
		}
	}
}

// address gives a record that has an event's partition and key, and no value.
func (t Topic[E]) address(p *Pipeline, event E) *kgo.Record {
	record := &kgo.Record{Topic: p.opts.TopicPrefix + t.name, Key: []byte(t.route(event))}
	record.Partition = p.partitionOf(record)
	if t.key != nil {
		record.Key = []byte(t.key(event))
	}
	return record
}

// encode gives the record even with an error, for a dead letter to be made of it.
func (t Topic[E]) encode(p *Pipeline, event E) (*kgo.Record, error) {
	value, err := proto.Marshal(event)
	record := t.address(p, event)
	record.Value = value
	if err != nil {
		return record, fmt.Errorf("encode for %s: %w", t.name, err)
	}
	if size := len(record.Key) + len(value); size > maxRecordBytes {
		return record, fmt.Errorf("encode for %s: the event takes %d bytes; the limit is %d", t.name, size, maxRecordBytes)
	}
	return record, nil
}

func (t Topic[E]) decode(p *Pipeline, raw *kgo.Record, validate func(E) error) (Record[E], error) {
	event := newMessage[E]()
	if err := proto.Unmarshal(payloadOf(raw), event); err != nil {
		return Record[E]{}, fmt.Errorf("not a Protobuf %s: %w", proto.MessageName(event), err)
	}
	err := t.validate(event)
	if err == nil && validate != nil {
		err = validate(event)
	}
	if err != nil {
		return Record[E]{}, err
	}
	// State is kept per partition, so a stray record would be judged against none.
	route := t.route(event)
	if want := p.partitionFor(route); want != raw.Partition {
		return Record[E]{}, fmt.Errorf("belongs in partition %d: partition by %q with Kafka's default (murmur2) partitioner", want, route)
	}
	position := Position{Partition: raw.Partition, Offset: raw.Offset}
	return Record[E]{Event: event, Position: position, Time: raw.Timestamp}, nil
}

// keyPartitioner keeps no state for records that have a key.
var keyPartitioner = kgo.StickyKeyPartitioner(nil).ForTopic("")

var routeProbes = sync.Pool{New: func() any { return &kgo.Record{Key: []byte{}} }}

func (p *Pipeline) partitionOf(record *kgo.Record) int32 {
	return int32(keyPartitioner.Partition(record, int(p.partitions)))
}

func (p *Pipeline) partitionFor(route string) int32 {
	probe, _ := routeProbes.Get().(*kgo.Record)
	defer routeProbes.Put(probe)
	probe.Key = append(probe.Key[:0], route...)
	return p.partitionOf(probe)
}

// produce is ProduceSync, except that it gives up when ctx does even if a request is in flight.
func (p *Pipeline) produce(ctx context.Context, records []*kgo.Record) error {
	if len(records) == 0 {
		return nil
	}
	done := make(chan error, 1)
	go func() { done <- p.producer.ProduceSync(ctx, records...).FirstErr() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func newMessage[M proto.Message]() M {
	var none M
	message, _ := none.ProtoReflect().Type().New().Interface().(M)
	return message
}

package topics

import (
	"cmp"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/protobuf/proto"
)

// MaxRecordBytes bounds a record's key and value. It leaves room for a dead letter's headers
// within a broker's default limit.
const MaxRecordBytes = 900 << 10

// Topic says how events of type E are keyed, partitioned, validated and encoded as records.
type Topic[E proto.Message] struct {
	name string
	// partitionKey gives the text whose hash picks the partition. It is also the record's key, unless key is set.
	partitionKey func(E) string
	// key is set for a compacted topic. Compaction keeps the last record of each key.
	key func(E) string
	// isDeletion is set if some events delete their key. A tombstone follows each of those.
	isDeletion func(E) bool
	validate   func(E) error
}

// Name gives the topic's name.
func (t Topic[E]) Name() string { return t.name }

// IsCompacted reports whether the topic keeps the last record of each key, rather than all records for a time.
func (t Topic[E]) IsCompacted() bool { return t.key != nil }

// Validate gives the reason, if there is one, why an event may not be published now.
func (t Topic[E]) Validate(event E) error {
	return cmp.Or(t.validate(event), ValidateArrival(event, time.Now()))
}

// Check is Validate, and also tries to encode the event.
// A producer that retries should first leave out the events that fail it, since they would never get through.
func (t Topic[E]) Check(c *Client, event E) error {
	_, encodeErr := t.Encode(c, event)
	return cmp.Or(t.Validate(event), encodeErr)
}

// Encode gives an event's record. It does so even with an error, so that a dead letter can be made of it.
func (t Topic[E]) Encode(c *Client, event E) (*kgo.Record, error) {
	value, err := proto.Marshal(event)
	record := t.emptyRecord(c, event)
	record.Value = value
	if err != nil {
		return record, fmt.Errorf("encode for %s: %w", t.name, err)
	}
	if size := len(record.Key) + len(value); size > MaxRecordBytes {
		return record, fmt.Errorf("encode for %s: the event takes %d bytes; the limit is %d",
			t.name, size, MaxRecordBytes)
	}
	return record, nil
}

// emptyRecord gives a record that has an event's partition and key, and no value.
func (t Topic[E]) emptyRecord(c *Client, event E) *kgo.Record {
	record := &kgo.Record{Topic: c.FullName(t.name), Key: []byte(t.partitionKey(event))}
	record.Partition = c.partitionOf(record)
	if t.IsCompacted() {
		record.Key = []byte(t.key(event))
	}
	return record
}

// Decode gives a record's event, or the reason why it cannot be used.
// alsoValidate, which may be nil, runs after the topic's own validation.
func (t Topic[E]) Decode(c *Client, record *kgo.Record, alsoValidate func(E) error) (E, error) {
	event := newEvent[E]()
	if err := proto.Unmarshal(Payload(record), event); err != nil {
		return event, fmt.Errorf("not a Protobuf %s: %w", proto.MessageName(event), err)
	}
	err := t.validate(event)
	if err == nil && alsoValidate != nil {
		err = alsoValidate(event)
	}
	if err != nil {
		return event, err
	}
	// State is kept per partition, so a record in the wrong one would be handled without its state.
	partitionKey := t.partitionKey(event)
	if want := c.PartitionFor(partitionKey); want != record.Partition {
		return event, fmt.Errorf("belongs in partition %d: partition by %q with Kafka's default (murmur2) partitioner",
			want, partitionKey)
	}
	return event, nil
}

// PartitionOfValue gives the partition that an encoded event belongs in, or an error if it may not be published.
func (t Topic[E]) PartitionOfValue(c *Client, value []byte) (int32, error) {
	event := newEvent[E]()
	if err := proto.Unmarshal(value, event); err != nil {
		return 0, err
	}
	return c.PartitionFor(t.partitionKey(event)), t.Validate(event)
}

func newEvent[E proto.Message]() E {
	var none E
	event, _ := none.ProtoReflect().Type().New().Interface().(E)
	return event
}

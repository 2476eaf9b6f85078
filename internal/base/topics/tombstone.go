package topics

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kgo"
)

// deletionHeader holds, on a tombstone, a copy of the deletion event that came just before it. Compaction removes
// that event's record at once but keeps the tombstone for weeks, so a reader that lags still gets the event.
const deletionHeader = "deletion"

// Tombstone gives a record that makes compaction remove an event's key, and that no stage is handed.
// The event needs only its ids.
func (t Topic[E]) Tombstone(c *Client, event E) *kgo.Record { return t.emptyRecord(c, event) }

// PublishTombstones produces the [Topic.Tombstone] of each event.
func (t Topic[E]) PublishTombstones(ctx context.Context, c *Client, events ...E) error {
	records := make([]*kgo.Record, len(events))
	for i, event := range events {
		records[i] = t.Tombstone(c, event)
	}
	if err := c.Produce(ctx, records); err != nil {
		return fmt.Errorf("publish tombstones to %s: %w", t.name, err)
	}
	return nil
}

// WithTombstone gives an event's record and, if the event deletes its key, the tombstone that follows it.
func (t Topic[E]) WithTombstone(event E, record *kgo.Record) []*kgo.Record {
	if t.isDeletion == nil || !t.isDeletion(event) {
		return []*kgo.Record{record}
	}
	tombstone := &kgo.Record{
		Topic:     record.Topic,
		Partition: record.Partition,
		Key:       record.Key,
		Headers:   []kgo.RecordHeader{{Key: deletionHeader, Value: record.Value}},
	}
	return []*kgo.Record{record, tombstone}
}

// Payload gives a record's encoded event, which a tombstone holds in a header, or nil if it has none.
func Payload(record *kgo.Record) []byte {
	if record.Value != nil {
		return record.Value
	}
	for _, header := range record.Headers {
		if header.Key == deletionHeader {
			return header.Value
		}
	}
	return nil
}

// HasEvent is false for transaction markers, and for tombstones that hold no deletion event.
func HasEvent(record *kgo.Record) bool {
	return !record.Attrs.IsControl() && Payload(record) != nil
}

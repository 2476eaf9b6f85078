package pipeline

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"
)

// deletionHeader holds, on a tombstone, the deletion that came just before it. Compaction removes
// that record at once but keeps the tombstone for weeks, so a reader that lags still gets the event.
const deletionHeader = "deletion"

// PublishTombstones has compaction remove the keys of these events, which need only their ids.
// No stage hears of it. An event that marks a deletion gets its tombstone from Publish instead.
func (t Topic[E]) PublishTombstones(ctx context.Context, p *Pipeline, events ...E) error {
	records := make([]*kgo.Record, len(events))
	for i, event := range events {
		records[i] = t.address(p, event)
	}
	if err := p.produce(ctx, records); err != nil {
		return fmt.Errorf("publish tombstones to %s: %w", t.name, err)
	}
	return nil
}

// EmitTombstone is PublishTombstones for a stage, once the batch is saved.
func (t Topic[E]) EmitTombstone(tx *Tx, event E) {
	tx.output(t.address(tx.partition.consumer.p, event))
}

// Leftovers reads a compacted topic, and gives the last event of each key that has no tombstone though
// it should. For some records at a time, isObsolete says which those are. Nothing else is kept in memory.
func (t Topic[E]) Leftovers(
	ctx context.Context, p *Pipeline, isObsolete func(context.Context, []Record[E]) ([]bool, error),
) ([]E, error) {
	leftovers := map[string]E{}
	err := t.readAll(ctx, p, func(raws []*kgo.Record) error {
		var records []Record[E]
		var keys []string
		for _, raw := range raws {
			record, err := t.decode(p, raw, nil)
			if err == nil && raw.Value != nil {
				records = append(records, record)
				keys = append(keys, string(raw.Key))
			}
		}
		obsolete, err := isObsolete(ctx, records)
		if err != nil {
			return err
		}
		for i, key := range keys {
			if obsolete[i] {
				leftovers[key] = records[i].Event
			} else {
				delete(leftovers, key)
			}
		}
		for key, last := range lastByKey(raws) {
			if last.Value == nil {
				delete(leftovers, key)
			}
		}
		return nil
	})
	return slices.Collect(maps.Values(leftovers)), err
}

func lastByKey(records []*kgo.Record) map[string]*kgo.Record {
	last := make(map[string]*kgo.Record, len(records))
	for _, record := range records {
		last[string(record.Key)] = record
	}
	return last
}

// withTombstone gives an event's record and, if the event deletes its key, the tombstone that follows it.
func (t Topic[E]) withTombstone(event E, record *kgo.Record) []*kgo.Record {
	if t.deletes == nil || !t.deletes(event) {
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

// payloadOf gives the encoded event of a record, or nil if it has none.
func payloadOf(record *kgo.Record) []byte {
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

package topics

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/protobuf/proto"
)

// Record is an event and the time at which it was produced.
type Record[E proto.Message] struct {
	Event E
	Time  time.Time
}

// Leftovers reads a compacted topic to find the keys that need a tombstone, and gives the last event of each.
// areObsolete gets some records at a time and answers for each. Only the obsolete ones are kept in memory.
func (t Topic[E]) Leftovers(
	ctx context.Context, c *Client, areObsolete func(context.Context, []Record[E]) ([]bool, error),
) ([]E, error) {
	leftovers := map[string]E{}
	err := c.ReadAll(ctx, t.name, func(raws []*kgo.Record) error {
		var records []Record[E]
		var keys []string
		for _, raw := range raws {
			event, err := t.Decode(c, raw, nil)
			if err == nil && raw.Value != nil {
				records = append(records, Record[E]{Event: event, Time: raw.Timestamp})
				keys = append(keys, string(raw.Key))
			}
		}
		obsolete, err := areObsolete(ctx, records)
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
			if isTombstone := last.Value == nil; isTombstone {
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

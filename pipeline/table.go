package pipeline

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"
)

// Table is state of one Stage: values of type V by key, kept apart per partition.
type Table[V proto.Message] struct {
	// Stage is the name of the only stage that writes the table.
	Stage string
	Name  string
}

// Lookup names a value from outside its stage.
type Lookup struct {
	// Route is what the stage's input is partitioned by: an id in decimal, or a store.
	Route string
	Key   string
}

// Load reads keys, which may repeat, in one round trip. It sees the Tx's own
// writes, and leaves out the keys that have no value. One that cannot be decoded is
// moved to the dead-letter topic, since it would fail every later batch of its key.
func (t Table[V]) Load(ctx context.Context, tx *Tx, keys []string) (map[string]V, error) {
	values := make(map[string]V, len(keys))
	if len(keys) == 0 {
		return values, nil
	}
	pipe := tx.partition.store.redis.Pipeline()
	stored := tx.partition.store.queueRead(ctx, pipe, t.Name, keys)
	_, err := pipe.Exec(ctx)
	if err != nil {
		return nil, fmt.Errorf("read table %s: %w", t.Name, err)
	}
	written := tx.writes[t.Name]
	for i, key := range keys {
		if value, isWritten := written[key]; isWritten {
			if value, isPut := value.(V); isPut {
				values[key] = value
			}
		} else if encoded, found := stored.value(i); found {
			value, err := t.decode(encoded)
			if err != nil {
				tx.discard(t.Name, key, encoded, err)
				written = tx.writes[t.Name] // The key may repeat.
				continue
			}
			values[key] = value
		}
	}
	return values, nil
}

// Put stores a value as it stands when the batch ends.
func (t Table[V]) Put(tx *Tx, key string, value V) { tx.write(t.Name, key, value) }

// Delete removes a key.
func (t Table[V]) Delete(tx *Tx, key string) { tx.write(t.Name, key, nil) }

// Peek reads saved values from any process in one round trip. The result is in
// the order of lookups, with nil for a key that has no value.
func (t Table[V]) Peek(ctx context.Context, p *Pipeline, lookups []Lookup) ([]V, error) {
	keys, indexes := map[int32][]string{}, map[int32][]int{}
	for i, lookup := range lookups {
		id := p.partitionFor(lookup.Route)
		keys[id], indexes[id] = append(keys[id], lookup.Key), append(indexes[id], i)
	}
	pipe, reads := p.Redis().Pipeline(), map[int32]read{}
	for id := range keys {
		reads[id] = newStore(p, t.Stage, id).queueRead(ctx, pipe, t.Name, keys[id])
	}
	_, err := pipe.Exec(ctx)
	if err != nil {
		return nil, fmt.Errorf("read table %s of stage %s: %w", t.Name, t.Stage, err)
	}
	values := make([]V, len(lookups))
	for id, stored := range reads {
		for i, index := range indexes[id] {
			if encoded, found := stored.value(i); found {
				if values[index], err = t.decode(encoded); err != nil {
					return nil, err
				}
			}
		}
	}
	return values, nil
}

// PeekKeys gives, from any process, up to limit different keys that are saved in a route's partition.
func (t Table[V]) PeekKeys(ctx context.Context, p *Pipeline, route string, limit int) ([]string, error) {
	keys, err := p.Redis().HRandField(ctx, newStore(p, t.Stage, p.partitionFor(route)).table(t.Name), limit).Result()
	if err != nil {
		return nil, fmt.Errorf("read the keys of table %s of stage %s: %w", t.Name, t.Stage, err)
	}
	return keys, nil
}

func (t Table[V]) decode(encoded string) (V, error) {
	value := newMessage[V]()
	if err := proto.Unmarshal([]byte(encoded), value); err != nil {
		return value, fmt.Errorf("decode a value of table %s: %w", t.Name, err)
	}
	return value, nil
}

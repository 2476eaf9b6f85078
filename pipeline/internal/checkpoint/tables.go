package checkpoint

import (
	"context"
	"slices"

	"github.com/redis/go-redis/v9"
)

// keysPerRead splits a large read within its round trip, so that Redis serves other clients in between.
const keysPerRead = 1_000

// Values is the reply to a queued read of some keys of a table. A table is a hash of encoded values.
type Values struct{ replies []*redis.SliceCmd }

// QueueRead adds a read of some keys of a table to a round trip.
func (s Storage) QueueRead(ctx context.Context, pipe redis.Pipeliner, table string, keys []string) Values {
	var values Values
	for some := range slices.Chunk(keys, keysPerRead) {
		values.replies = append(values.replies, pipe.HMGet(ctx, s.tableKey(table), some...))
	}
	return values
}

// Read reads some keys of a table in a round trip of its own.
func (s Storage) Read(ctx context.Context, table string, keys []string) (Values, error) {
	pipe := s.redis.Pipeline()
	values := s.QueueRead(ctx, pipe, table, keys)
	_, err := pipe.Exec(ctx)
	return values, err
}

// At gives the value of the key that had this index in the read.
func (v Values) At(index int) (encoded string, found bool) {
	encoded, found = v.replies[index/keysPerRead].Val()[index%keysPerRead].(string)
	return encoded, found
}

// RandomKeys gives up to limit different keys of a table, and fewer only if it has no more.
func (s Storage) RandomKeys(ctx context.Context, table string, limit int) ([]string, error) {
	return s.redis.HRandField(ctx, s.tableKey(table), limit).Result()
}

// Scan gives about count encoded values of a table, by key. As in Redis, a scan begins and ends at cursor zero.
func (s Storage) Scan(
	ctx context.Context, table string, cursor uint64, count int64,
) (values map[string]string, next uint64, err error) {
	pairs, next, err := s.redis.HScan(ctx, s.tableKey(table), cursor, "", count).Result()
	if err != nil {
		return nil, 0, err
	}
	values = make(map[string]string, len(pairs)/2)
	for pair := range slices.Chunk(pairs, 2) {
		values[pair[0]] = pair[1]
	}
	return values, next, nil
}

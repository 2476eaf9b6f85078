package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
)

// keysPerRead splits a large read within its round trip, so that Redis serves others in between.
const keysPerRead = 1_000

var (
	clearScript = redis.NewScript(`return redis.call('HGET', KEYS[1], 'version') == ARGV[1] and redis.call('HDEL', KEYS[1], 'outbox') or 0`)

	errStale = errors.New("the partition's state changed under this worker")
	// errUnreadable stops a stage, as a missing checkpoint does.
	errUnreadable = fmt.Errorf("%w: a checkpoint cannot be decoded", errDiverged)
)

// store is one partition's keys in Redis, all in one cluster slot.
type store struct {
	redis  redis.UniversalClient
	prefix string
}

// saved is what a store held at one version. Version zero has never been saved.
type saved struct {
	version    int64
	checkpoint *state.Checkpoint
	nextTimer  time.Time
}

func newStore(p *Pipeline, stage string, partition int32) store {
	return store{redis: p.Redis(), prefix: "pt:stage:{" + stage + ":" + strconv.Itoa(int(partition)) + "}:"}
}

func (s store) checkpoint() string       { return s.prefix + "checkpoint" }
func (s store) timers() string           { return s.prefix + "timers" }
func (s store) table(name string) string { return s.prefix + "table:" + name }

func (s store) load(ctx context.Context) (saved, *state.Outbox, error) {
	pipe := s.redis.TxPipeline()
	fields, firstTimer := pipe.HGetAll(ctx, s.checkpoint()), pipe.ZRangeWithScores(ctx, s.timers(), 0, 0)
	if _, err := pipe.Exec(ctx); err != nil {
		return saved{}, nil, fmt.Errorf("read checkpoint: %w", err)
	}
	loaded, outbox := saved{checkpoint: &state.Checkpoint{Origin: ident.New()}, nextTimer: timeOf(firstTimer)}, &state.Outbox{}
	stored := fields.Val()
	if len(stored) == 0 {
		return loaded, outbox, nil
	}
	var versionErr error
	loaded.version, versionErr = strconv.ParseInt(stored["version"], 10, 64)
	err := errors.Join(versionErr, proto.Unmarshal([]byte(stored["checkpoint"]), loaded.checkpoint), proto.Unmarshal([]byte(stored["outbox"]), outbox))
	if err != nil {
		return saved{}, nil, fmt.Errorf("%w: %w: run `pricetide restore --force`", errUnreadable, err)
	}
	return loaded, outbox, nil
}

// read is the replies to a read of some keys.
type read []*redis.SliceCmd

func (s store) queueRead(ctx context.Context, pipe redis.Pipeliner, table string, keys []string) (replies read) {
	for some := range slices.Chunk(keys, keysPerRead) {
		replies = append(replies, pipe.HMGet(ctx, s.table(table), some...))
	}
	return replies
}

func (r read) value(index int) (encoded string, found bool) {
	encoded, found = r[index/keysPerRead].Val()[index%keysPerRead].(string)
	return encoded, found
}

// save stores a batch in one transaction, unless someone else has saved since the version was read.
// A script would take one round trip, but Redis spends three times as long handing it the values.
func (s store) save(ctx context.Context, version int64, tx *Tx) (saved, error) {
	var firstTimer *redis.ZSliceCmd
	err := s.redis.Watch(ctx, func(conn *redis.Tx) error {
		switch current, err := conn.HGet(ctx, s.checkpoint(), "version").Int64(); {
		case err != nil && !errors.Is(err, redis.Nil):
			return err
		case current != version:
			return errStale
		}
		commands, err := conn.TxPipelined(ctx, func(pipe redis.Pipeliner) error {
			s.queueTimers(ctx, pipe, tx.timers)
			firstTimer = pipe.ZRangeWithScores(ctx, s.timers(), 0, 0)
			return errors.Join(s.queueWrites(ctx, pipe, tx.writes), s.queueCheckpoint(ctx, pipe, version+1, tx))
		})
		return causeOf(err, commands)
	}, s.checkpoint())
	if err != nil {
		return saved{}, fmt.Errorf("save state: %w", err)
	}
	return saved{version: version + 1, checkpoint: tx.checkpoint, nextTimer: timeOf(firstTimer)}, nil
}

// causeOf looks behind an aborted transaction for the refusal, such as that of a full server.
func causeOf(err error, commands []redis.Cmder) error {
	for _, command := range commands {
		if refusal := command.Err(); refusal != nil && !redis.IsExecAbortError(refusal) {
			return refusal
		}
	}
	return err
}

func (s store) queueCheckpoint(ctx context.Context, pipe redis.Pipeliner, version int64, tx *Tx) error {
	checkpoint, checkpointErr := proto.Marshal(tx.checkpoint)
	outbox, outboxErr := proto.Marshal(tx.outbox)
	pipe.HSet(ctx, s.checkpoint(), "version", version, "checkpoint", checkpoint, "outbox", outbox)
	return errors.Join(checkpointErr, outboxErr)
}

func (s store) queueTimers(ctx context.Context, pipe redis.Pipeliner, timers map[string]time.Time) {
	var set, stop []any
	for key, at := range timers {
		if at.IsZero() {
			stop = append(stop, key)
		} else {
			set = append(set, max(at.Add(time.Millisecond-1).UnixMilli(), 1), key) // Rounded up, never to fire early.
		}
	}
	queue(ctx, pipe, "zadd", s.timers(), set)
	queue(ctx, pipe, "zrem", s.timers(), stop)
}

func (s store) queueWrites(ctx context.Context, pipe redis.Pipeliner, tables map[string]map[string]proto.Message) error {
	for table, writes := range tables {
		put, remove := make([]any, 0, 2*len(writes)), []any(nil)
		for key, value := range writes {
			if value == nil {
				remove = append(remove, key)
				continue
			}
			encoded, err := proto.Marshal(value)
			if err != nil {
				return err
			}
			put = append(put, key, encoded)
		}
		queue(ctx, pipe, "hset", s.table(table), put)
		queue(ctx, pipe, "hdel", s.table(table), remove)
	}
	return nil
}

func queue(ctx context.Context, pipe redis.Pipeliner, command, key string, args []any) {
	if len(args) > 0 {
		pipe.Do(ctx, slices.Concat([]any{command, key}, args)...)
	}
}

func (s store) clearOutbox(ctx context.Context, version int64) error {
	if err := clearScript.Run(ctx, s.redis, []string{s.checkpoint()}, version).Err(); err != nil {
		return fmt.Errorf("clear outbox: %w", err)
	}
	return nil
}

// timeOf gives zero if there is no timer.
func timeOf(firstTimer *redis.ZSliceCmd) time.Time {
	if timers := firstTimer.Val(); len(timers) > 0 {
		return time.UnixMilli(int64(timers[0].Score))
	}
	return time.Time{}
}

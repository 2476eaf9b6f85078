package pipeline

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/ident"
	"github.com/pricetide/pricetide/internal/state"
)

// maxCommandArgs is even, to keep pairs together, and well within Lua's stack.
const maxCommandArgs = 2_000

var (
	//go:embed save.lua
	saveSource  string
	saveScript  = redis.NewScript(saveSource)
	clearScript = redis.NewScript(`return redis.call('HGET', KEYS[1], 'version') == ARGV[1] and redis.call('HDEL', KEYS[1], 'outbox') or 0`)

	errStale = errors.New("the partition's state changed under this worker")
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
	loaded, outbox := saved{checkpoint: &state.Checkpoint{Origin: ident.New()}}, &state.Outbox{}
	if timers := firstTimer.Val(); len(timers) > 0 {
		loaded.nextTimer = time.UnixMilli(int64(timers[0].Score))
	}
	stored := fields.Val()
	if len(stored) == 0 {
		return loaded, outbox, nil
	}
	var versionErr error
	loaded.version, versionErr = strconv.ParseInt(stored["version"], 10, 64)
	err := errors.Join(versionErr, proto.Unmarshal([]byte(stored["checkpoint"]), loaded.checkpoint), proto.Unmarshal([]byte(stored["outbox"]), outbox))
	if err != nil {
		return saved{}, nil, fmt.Errorf("decode checkpoint: %w", err)
	}
	return loaded, outbox, nil
}

func (s store) save(ctx context.Context, version int64, tx *Tx) (saved, error) {
	call, err := s.saveCall(version, tx)
	if err != nil {
		return saved{}, fmt.Errorf("encode state: %w", err)
	}
	nextTimerMs, err := saveScript.Run(ctx, s.redis, call.keys, call.args...).Int64()
	if err != nil {
		return saved{}, fmt.Errorf("save state: %w", err)
	}
	if nextTimerMs < 0 {
		return saved{}, errStale
	}
	stored := saved{version: version + 1, checkpoint: tx.checkpoint}
	if nextTimerMs > 0 {
		stored.nextTimer = time.UnixMilli(nextTimerMs)
	}
	return stored, nil
}

func (s store) clearOutbox(ctx context.Context, version int64) error {
	if err := clearScript.Run(ctx, s.redis, []string{s.checkpoint()}, version).Err(); err != nil {
		return fmt.Errorf("clear outbox: %w", err)
	}
	return nil
}

// scriptCall is the input of save.lua.
type scriptCall struct {
	keys []string
	args []any
}

func (s store) saveCall(version int64, tx *Tx) (scriptCall, error) {
	checkpoint, checkpointErr := proto.Marshal(tx.checkpoint)
	outbox, outboxErr := proto.Marshal(tx.outbox)
	if err := errors.Join(checkpointErr, outboxErr); err != nil {
		return scriptCall{}, err
	}
	call := scriptCall{keys: []string{s.checkpoint(), s.timers()}, args: []any{version, checkpoint, outbox}}

	var set, stop []any
	for key, at := range tx.timers {
		if at.IsZero() {
			stop = append(stop, key)
		} else {
			set = append(set, max(at.Add(time.Millisecond-1).UnixMilli(), 1), key) // Rounded up, never to fire early.
		}
	}
	call.onLastKey("ZADD", set)
	call.onLastKey("ZREM", stop)

	for table, writes := range tx.writes {
		var put, remove []any
		for key, value := range writes {
			if value == nil {
				remove = append(remove, key)
				continue
			}
			encoded, err := proto.Marshal(value)
			if err != nil {
				return scriptCall{}, err
			}
			put = append(put, key, encoded)
		}
		call.keys = append(call.keys, s.table(table))
		call.onLastKey("HSET", put)
		call.onLastKey("HDEL", remove)
	}
	return call, nil
}

func (c *scriptCall) onLastKey(command string, args []any) {
	for chunk := range slices.Chunk(args, maxCommandArgs) {
		c.args = append(append(c.args, command, len(c.keys), len(chunk)), chunk...)
	}
}

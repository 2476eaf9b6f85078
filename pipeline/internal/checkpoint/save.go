package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
	"google.golang.org/protobuf/proto"
)

var (
	errStale = errors.New("the partition's state changed under this worker")

	clearOutboxScript = redis.NewScript(`return redis.call('HGET', KEYS[1], 'version') == ARGV[1] ` +
		`and redis.call('HDEL', KEYS[1], 'outbox') or 0`)
)

// Changes is all that one batch changes in a partition.
type Changes struct {
	Checkpoint *Checkpoint
	Outbox     *Outbox
	// Tables holds, by table and key, the value to put, or nil to delete the key.
	Tables map[string]map[string]proto.Message
	// Timers holds, by key, the time to set, or zero for no timer.
	Timers map[string]time.Time
}

// NewChanges gives changes that so far only replace the checkpoint.
func NewChanges(checkpoint *Checkpoint) Changes {
	return Changes{
		Checkpoint: checkpoint,
		Outbox:     &Outbox{},
		Tables:     map[string]map[string]proto.Message{},
		Timers:     map[string]time.Time{},
	}
}

// Save applies changes in one transaction. It fails if the saved version is no longer the given one.
// A script would save a round trip, but Redis spends three times as long handing the values to a script.
func (s Storage) Save(ctx context.Context, version int64, changes Changes) (Saved, error) {
	var firstTimer FirstTimer
	queueAll := func(pipe redis.Pipeliner) error {
		s.queueTimers(ctx, pipe, changes.Timers)
		firstTimer = s.QueueFirstTimer(ctx, pipe)
		tablesErr := s.queueTables(ctx, pipe, changes.Tables)
		checkpointErr := s.queueCheckpoint(ctx, pipe, version+1, changes)
		return errors.Join(tablesErr, checkpointErr)
	}
	saveIfCurrent := func(conn *redis.Tx) error {
		current, err := conn.HGet(ctx, s.checkpointKey(), versionField).Int64()
		if err != nil && !errors.Is(err, redis.Nil) {
			return err
		}
		if current != version {
			return errStale
		}
		commands, err := conn.TxPipelined(ctx, queueAll)
		return causeOf(err, commands)
	}
	if err := s.redis.Watch(ctx, saveIfCurrent, s.checkpointKey()); err != nil {
		return Saved{}, fmt.Errorf("save state: %w", err)
	}
	return Saved{Version: version + 1, Checkpoint: changes.Checkpoint, NextTimer: firstTimer.time()}, nil
}

// causeOf gives the error of the command that aborted a transaction, such as that Redis is full, or else err.
func causeOf(err error, commands []redis.Cmder) error {
	for _, command := range commands {
		if refusal := command.Err(); refusal != nil && !redis.IsExecAbortError(refusal) {
			return refusal
		}
	}
	return err
}

func (s Storage) queueCheckpoint(ctx context.Context, pipe redis.Pipeliner, version int64, changes Changes) error {
	checkpoint, checkpointErr := proto.Marshal(changes.Checkpoint)
	outbox, outboxErr := proto.Marshal(changes.Outbox)
	pipe.HSet(ctx, s.checkpointKey(), versionField, version, checkpointField, checkpoint, outboxField, outbox)
	return errors.Join(checkpointErr, outboxErr)
}

func (s Storage) queueTimers(ctx context.Context, pipe redis.Pipeliner, timers map[string]time.Time) {
	var set, stop []any
	for key, at := range timers {
		if at.IsZero() {
			stop = append(stop, key)
		} else {
			set = append(set, scoreOf(at), key)
		}
	}
	queueUnlessEmpty(ctx, pipe, "zadd", s.timersKey(), set)
	queueUnlessEmpty(ctx, pipe, "zrem", s.timersKey(), stop)
}

func (s Storage) queueTables(
	ctx context.Context, pipe redis.Pipeliner, tables map[string]map[string]proto.Message,
) error {
	for table, writes := range tables {
		put := make([]any, 0, 2*len(writes))
		var remove []any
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
		queueUnlessEmpty(ctx, pipe, "hset", s.tableKey(table), put)
		queueUnlessEmpty(ctx, pipe, "hdel", s.tableKey(table), remove)
	}
	return nil
}

func queueUnlessEmpty(ctx context.Context, pipe redis.Pipeliner, command, key string, args []any) {
	if len(args) > 0 {
		pipe.Do(ctx, slices.Concat([]any{command, key}, args)...)
	}
}

// ClearOutbox notes that the outputs of a version are produced. It does nothing if a later version is saved.
func (s Storage) ClearOutbox(ctx context.Context, version int64) error {
	if err := clearOutboxScript.Run(ctx, s.redis, []string{s.checkpointKey()}, version).Err(); err != nil {
		return fmt.Errorf("clear outbox: %w", err)
	}
	return nil
}

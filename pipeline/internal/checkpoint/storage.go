// Package checkpoint keeps a stage's state in Redis: for each partition its tables, its timers, the outputs that
// are not yet produced, and a checkpoint that says how far it has read.
//
// [Storage.Save] changes all of them in one transaction, and refuses if another process has saved in between.
package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/ident"
)

// The fields of the hash that holds a checkpoint.
const (
	versionField    = "version"
	checkpointField = "checkpoint"
	outboxField     = "outbox"
)

var (
	// ErrDiverged says that a stage's state cannot be used with its input.
	// The stage must stop, since going on would repeat or lose alerts.
	ErrDiverged = errors.New("the broker and Redis do not belong together")
	// ErrUnreadable is the ErrDiverged of a checkpoint that is corrupt.
	ErrUnreadable = fmt.Errorf("%w: a checkpoint cannot be decoded", ErrDiverged)
)

// Storage reads and writes the Redis keys of one partition of a stage. They are all in one cluster slot.
type Storage struct {
	redis  redis.UniversalClient
	prefix string
}

// Saved is a partition's checkpoint as it was saved.
type Saved struct {
	// Version counts the saves. It is zero if there has been none.
	Version    int64
	Checkpoint *Checkpoint
	// NextTimer is the time of the earliest timer, or zero if there is none.
	NextTimer time.Time
}

// NewStorage gives the storage of a stage's partition.
func NewStorage(client redis.UniversalClient, stage string, partition int32) Storage {
	return Storage{redis: client, prefix: "pt:stage:{" + stage + ":" + strconv.Itoa(int(partition)) + "}:"}
}

func (s Storage) checkpointKey() string       { return s.prefix + "checkpoint" }
func (s Storage) timersKey() string           { return s.prefix + "timers" }
func (s Storage) tableKey(name string) string { return s.prefix + "table:" + name }

// Load gives the last save, and its outputs unless they are known to be produced.
// A partition that was never saved gets a checkpoint with a new origin.
func (s Storage) Load(ctx context.Context) (Saved, *Outbox, error) {
	pipe := s.redis.TxPipeline()
	hash := pipe.HGetAll(ctx, s.checkpointKey())
	firstTimer := s.QueueFirstTimer(ctx, pipe)
	if _, err := pipe.Exec(ctx); err != nil {
		return Saved{}, nil, fmt.Errorf("read checkpoint: %w", err)
	}
	saved := Saved{Checkpoint: &Checkpoint{Origin: ident.New()}, NextTimer: firstTimer.time()}
	outbox := &Outbox{}
	fields := hash.Val()
	if len(fields) == 0 {
		return saved, outbox, nil
	}
	version, versionErr := strconv.ParseInt(fields[versionField], 10, 64)
	checkpointErr := proto.Unmarshal([]byte(fields[checkpointField]), saved.Checkpoint)
	outboxErr := proto.Unmarshal([]byte(fields[outboxField]), outbox)
	if err := errors.Join(versionErr, checkpointErr, outboxErr); err != nil {
		return Saved{}, nil, fmt.Errorf("%w: %w: run `pricetide restore --force`", ErrUnreadable, err)
	}
	saved.Version = version
	return saved, outbox, nil
}

// Versions gives the saved version of some partitions of a stage, in one round trip.
func Versions(
	ctx context.Context, client redis.UniversalClient, stage string, partitions []int32,
) (map[int32]int64, error) {
	pipe := client.Pipeline()
	replies := make(map[int32]*redis.SliceCmd, len(partitions))
	for _, id := range partitions {
		replies[id] = pipe.HMGet(ctx, NewStorage(client, stage, id).checkpointKey(), versionField)
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, fmt.Errorf("read checkpoints: %w", err)
	}
	versions := make(map[int32]int64, len(partitions))
	for id, reply := range replies {
		var stored struct {
			Version int64 `redis:"version"`
		}
		if err := reply.Scan(&stored); err != nil {
			return nil, fmt.Errorf("decode checkpoint: %w", err)
		}
		versions[id] = stored.Version
	}
	return versions, nil
}

// Package catalog keeps users, their tokens and channels, and their watches.
//
// The users and watches topics are the record; a Catalog is the view of them in Redis.
// Each record is applied with its offset as version, so it may be applied twice or out of order.
// A deletion is final: whatever the versions, an id that was deleted stays deleted.
package catalog

import (
	"context"
	"encoding/binary"
	"errors"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/schemas"
)

// ErrNotFound means that a thing does not exist, was deleted, or is another user's.
var ErrNotFound = errors.New("not found")

// markerLife is how long a deletion is remembered. It must outlast every write
// that was under way at the time, and the index stage's delay in reading it.
const markerLife = 7 * 24 * time.Hour

// Catalog is the view in Redis. It is safe for concurrent use.
type Catalog struct {
	redis redis.UniversalClient
}

// New gives the view that client holds.
func New(client redis.UniversalClient) *Catalog { return &Catalog{redis: client} }

// Versioned is a record with its offset in its topic's partition.
type Versioned[E any] struct {
	Event   E
	Version int64
}

// SubjectOf gives the id of what a watch is on.
func SubjectOf(watch *schemas.Watch) uint64 { return watch.GetItem().GetId() }

// Keys are short, with ids in base 36, because there are two for every user.
func accountKey(userID uint64) string                 { return slot("u", userID) }
func listKey(userID uint64) string                    { return slot("u", userID) + ":w" }
func claimKey(userID uint64) string                   { return slot("u", userID) + ":claim" }
func partMarkerKey(userID uint64, part string) string { return slot("u", userID) + ":gone:" + part }
func recordsKey(subjectID uint64) string              { return slot("s", subjectID) + ":watches" }
func targetsKey(subjectID uint64) string              { return slot("s", subjectID) + ":targets" }
func wantedKey(routeID uint64) string                 { return slot("s", routeID) + ":wanted" }
func itemKey(subjectID uint64) string                 { return slot("s", subjectID) + ":item" }

func watchMarkerKey(ref Ref) string {
	return slot("s", ref.SubjectID) + ":gone:" + strconv.FormatUint(ref.WatchID, 36)
}

func slot(kind string, id uint64) string {
	return "pt:{" + kind + strconv.FormatUint(id, 36) + "}"
}

// Versions and times are stored in 48 bits.
const (
	uint48Size = 6
	maxUint48  = 1<<48 - 1
)

func appendUint48(to []byte, value int64) []byte {
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint16(to, uint16(value>>32)), uint32(value))
}

func uint48(from string) int64 {
	return int64(binary.BigEndian.Uint16([]byte(from[:2])))<<32 | int64(binary.BigEndian.Uint32([]byte(from[2:uint48Size])))
}

// pipelined sends what queue adds in one round trip; a missing key is no error. If a server
// has yet to see one of the scripts, all is queued and sent again, so it must be idempotent.
func (c *Catalog) pipelined(ctx context.Context, queue func(redis.Pipeliner), scripts ...*redis.Script) error {
	send := func() error {
		pipe := c.redis.Pipeline()
		queue(pipe)
		commands, err := pipe.Exec(ctx)
		if !errors.Is(err, redis.Nil) {
			return err
		}
		for _, command := range commands {
			if err := command.Err(); err != nil && !errors.Is(err, redis.Nil) {
				return err
			}
		}
		return nil
	}
	if err := send(); !redis.HasErrorPrefix(err, "NOSCRIPT") {
		return err
	}
	for _, script := range scripts {
		if err := script.Load(ctx, c.redis).Err(); err != nil {
			return err
		}
	}
	return send()
}

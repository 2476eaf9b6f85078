package catalog

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/schemas"
)

// ErrNotFound means that a thing does not exist, was deleted, or is another user's.
var ErrNotFound = errors.New("not found")

// deletionMarkerTTL is how long a deletion is remembered. It must outlast every write that was under way at the time
// of the deletion, and the index stage's delay in reading that write.
const deletionMarkerTTL = 7 * 24 * time.Hour

// Catalog is the view in Redis. It is safe for concurrent use.
type Catalog struct {
	redis redis.UniversalClient
}

// New returns the catalog that is held in a client's Redis.
func New(client redis.UniversalClient) *Catalog { return &Catalog{redis: client} }

// Versioned is a record with its offset in its topic's partition.
type Versioned[E any] struct {
	Event   E
	Version int64
}

// SubjectOf returns the id of what a watch is on.
func SubjectOf(watch *schemas.Watch) uint64 { return watch.GetItem().GetId() }

// pipelined sends the commands that queue adds, in one round trip. A missing key is not an error.
// If a server lacks one of the scripts, they are loaded and everything is sent again, so it must be idempotent.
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

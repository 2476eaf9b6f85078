package catalog

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/redis/go-redis/v9"
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// rewindKey is set from the time that Redis is found to have gone back to an older copy until Reconcile has run.
// Its value is a random id, so that Reconcile does not clear the mark of a later rewind.
const rewindKey = "pt:catalog-rewound"

var deleteIfEqual = redis.NewScript(`return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1]) or 0`)

// NoteRewind records that Redis has come back from an older copy, and so needs Reconcile.
func (c *Catalog) NoteRewind(ctx context.Context) error {
	if err := c.redis.Set(ctx, rewindKey, ident.New(), 0).Err(); err != nil {
		return fmt.Errorf("noting a rewind: %w", err)
	}
	return nil
}

// PendingRewind returns the id of the last rewind that has not been reconciled, or "" if there is none.
func (c *Catalog) PendingRewind(ctx context.Context) (string, error) {
	rewind, err := c.redis.Get(ctx, rewindKey).Result()
	if err != nil && !errors.Is(err, redis.Nil) {
		return "", fmt.Errorf("looking for a rewind: %w", err)
	}
	return rewind, nil
}

// Reconcile deletes the tokens, channels and watches that Redis has and the topics do not, and then clears the
// rewind. Replaying the topics is not enough: once compaction has removed a deletion, nothing in them deletes what
// an older copy of Redis brought back.
func (w *Writer) Reconcile(ctx context.Context, rewind string) error {
	// Read Redis before the topic. Writes reach the topic first, so a later replay has every live record seen here.
	parts, err := w.catalog.tokensAndChannels(ctx)
	if err != nil {
		return err
	}
	if err := dropRecorded(ctx, w.pipeline, pipeline.Users, parts, partKeyOf); err != nil {
		return err
	}
	if err := w.deleteUserEvents(ctx, slices.Collect(maps.Values(parts))); err != nil {
		return err
	}

	refs, err := w.catalog.allRefs(ctx)
	if err != nil {
		return err
	}
	if err := DropRecordedWatches(ctx, w.pipeline, refs); err != nil {
		return err
	}
	watches, err := w.catalog.WatchesByRef(ctx, slices.Collect(maps.Keys(refs)))
	if err != nil {
		return err
	}
	if err := w.deleteManyWatches(ctx, slices.Collect(maps.Values(watches))); err != nil {
		return err
	}
	if len(parts)+len(watches) > 0 {
		w.pipeline.Logger().Warn("deleted what an older Redis had and the topics no longer have",
			"tokens_and_channels", len(parts), "watches", len(watches))
	}
	return deleteIfEqual.Run(ctx, w.catalog.redis, []string{rewindKey}, rewind).Err()
}

// DropRecordedWatches removes from a map the watches that the topic has, other than as a deletion.
func DropRecordedWatches[V any](ctx context.Context, p *pipeline.Pipeline, watches map[Ref]V) error {
	return dropRecorded(ctx, p, pipeline.Watches, watches, func(watch *schemas.Watch) (Ref, bool) {
		return RefOf(watch), !watch.GetDeleted()
	})
}

// dropRecorded removes from a map the keys that have a live record in a topic.
func dropRecorded[E proto.Message, K comparable, V any](
	ctx context.Context, p *pipeline.Pipeline, topic pipeline.Topic[E], values map[K]V, keyOf func(E) (K, bool),
) error {
	// A replay misses a key that is edited and compacted while it runs, so an absence is checked twice.
	const maxReplays = 2
	for replays := 0; replays < maxReplays && len(values) > 0; replays++ {
		err := topic.Replay(ctx, p, pipeline.AtEnd(), func(records []pipeline.Record[E]) error {
			for _, record := range records {
				if key, isLive := keyOf(record.Event); isLive {
					delete(values, key)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// partKey names a token or a channel.
type partKey struct {
	userID, channelID uint64
	digest            string
}

func partKeyOf(event *schemas.UserEvent) (key partKey, isLive bool) {
	key = partKey{
		userID:    ownerOf(event),
		channelID: event.GetChannel().GetId(),
		digest:    string(event.GetToken().GetSha256()),
	}
	return key, !isDeletion(event)
}

func (c *Catalog) tokensAndChannels(ctx context.Context) (map[partKey]*schemas.UserEvent, error) {
	parts := map[partKey]*schemas.UserEvent{}
	err := c.eachUserEvent(ctx, func(records []Versioned[*schemas.UserEvent]) error {
		for _, record := range records {
			if key, isLive := partKeyOf(record.Event); isLive && record.Event.GetUser() == nil {
				parts[key] = record.Event
			}
		}
		return nil
	})
	return parts, err
}

func (c *Catalog) allRefs(ctx context.Context) (map[Ref]struct{}, error) {
	refs := map[Ref]struct{}{}
	err := c.eachStoredWatch(ctx, func(watches []storedWatch) error {
		for _, stored := range watches {
			refs[stored.Ref] = struct{}{}
		}
		return nil
	})
	return refs, err
}

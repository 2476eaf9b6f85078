package feed

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// snapshotTTL lets the snapshot of a store that nobody watches expire.
	snapshotTTL = 48 * time.Hour
	// maxClockSkew is how far in the future a snapshot may be dated and still be used.
	maxClockSkew = time.Minute
)

// Cache keeps each store's latest snapshot in Redis, for all processes.
type Cache struct{ Redis redis.UniversalClient }

// attemptField is the field of a snapshot's hash that describes the attempt. The other fields are item ids.
const attemptField = "reading"

func snapshotKey(store string) string { return "pt:feed:{" + store + "}" }

// LoadItem returns a store's snapshot with the entry of one item only.
func (s Cache) LoadItem(ctx context.Context, store string, itemID uint64) (Snapshot, error) {
	names := []string{attemptField, strconv.FormatUint(itemID, 10)}
	values, err := s.Redis.HMGet(ctx, snapshotKey(store), names...).Result()
	if err != nil {
		return Snapshot{}, fmt.Errorf("look up the feed of %s: %w", store, err)
	}
	fields := map[string]string{}
	for i, value := range values {
		if text, ok := value.(string); ok {
			fields[names[i]] = text
		}
	}
	return decodeSnapshot(fields), nil
}

// Load returns a store's whole snapshot.
func (s Cache) Load(ctx context.Context, store string) (Snapshot, error) {
	fields, err := s.Redis.HGetAll(ctx, snapshotKey(store)).Result()
	if err != nil {
		return Snapshot{}, fmt.Errorf("load the feed of %s: %w", store, err)
	}
	return decodeSnapshot(fields), nil
}

// decodeSnapshot returns the zero Snapshot if the fields are unusable, which only costs another download.
func decodeSnapshot(fields map[string]string) Snapshot {
	snapshot := Snapshot{Entries: make(map[uint64]Entry, len(fields))}
	if json.Unmarshal([]byte(fields[attemptField]), &snapshot.Attempt) != nil {
		return Snapshot{}
	}
	if time.Until(snapshot.At) > maxClockSkew {
		return Snapshot{} // The clock has stepped back, and the snapshot would seem new until it caught up.
	}
	for name, value := range fields {
		var entry Entry
		if id, err := strconv.ParseUint(name, 10, 64); err == nil && json.Unmarshal([]byte(value), &entry) == nil {
			snapshot.Entries[id] = entry
		}
	}
	return snapshot
}

// Save replaces a store's snapshot.
func (s Cache) Save(ctx context.Context, store string, snapshot Snapshot) error {
	fields := make(map[string]any, len(snapshot.Entries)+1)
	// Marshal cannot fail on strings, numbers and times of this era.
	fields[attemptField], _ = json.Marshal(snapshot.Attempt)
	for id, entry := range snapshot.Entries {
		fields[strconv.FormatUint(id, 10)], _ = json.Marshal(entry)
	}
	key := snapshotKey(store)
	pipe := s.Redis.TxPipeline()
	pipe.Unlink(ctx, key)
	pipe.HSet(ctx, key, fields)
	pipe.Expire(ctx, key, snapshotTTL)
	if _, err := pipe.Exec(ctx); err != nil {
		return fmt.Errorf("save the feed of %s: %w", store, err)
	}
	return nil
}

package feed

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

// shelfLife lets the snapshot of a store that nobody watches go.
const shelfLife = 48 * time.Hour

// Reading describes the last attempt to read a store's feed.
type Reading struct {
	Source Source `json:"source"`
	// At is when it began, so no entry is older.
	At time.Time `json:"at"`
	// RestUntil is the earliest that another may begin.
	RestUntil  time.Time  `json:"rest"`
	Failed     bool       `json:"failed,omitempty"`
	Validators Validators `json:"validators"`
}

// Snapshot is a reading with an entry for each item that was watched at the time.
// One that the feed lacks has the zero Entry.
type Snapshot struct {
	Reading
	Entries map[uint64]Entry
}

// ChangedSince lists the items whose price or stock is not that of an earlier snapshot.
func (s Snapshot) ChangedSince(old Snapshot) (itemIDs []uint64) {
	for id, entry := range s.Entries {
		was, covered := old.Entries[id]
		onSale, _ := within(entry.Window, s.At)
		wasOnSale, _ := within(was.Window, old.At)
		if covered && (entry.Terms != was.Terms || entry.Stock != was.Stock || onSale != wasOnSale) {
			itemIDs = append(itemIDs, id)
		}
	}
	return itemIDs
}

// Shelf keeps each store's latest snapshot in Redis, for all processes.
type Shelf struct{ Redis redis.UniversalClient }

const readingField = "reading"

func shelfKey(store string) string { return "pt:feed:{" + store + "}" }

// Item gives a store's snapshot, cut down to one item.
func (s Shelf) Item(ctx context.Context, store string, itemID uint64) (Snapshot, error) {
	names := []string{readingField, strconv.FormatUint(itemID, 10)}
	values, err := s.Redis.HMGet(ctx, shelfKey(store), names...).Result()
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

// Load gives a store's whole snapshot.
func (s Shelf) Load(ctx context.Context, store string) (Snapshot, error) {
	fields, err := s.Redis.HGetAll(ctx, shelfKey(store)).Result()
	if err != nil {
		return Snapshot{}, fmt.Errorf("load the feed of %s: %w", store, err)
	}
	return decodeSnapshot(fields), nil
}

// decodeSnapshot gives the zero snapshot for an unusable one, which only costs a reading.
func decodeSnapshot(fields map[string]string) Snapshot {
	snapshot := Snapshot{Entries: make(map[uint64]Entry, len(fields))}
	if json.Unmarshal([]byte(fields[readingField]), &snapshot.Reading) != nil {
		return Snapshot{}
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
func (s Shelf) Save(ctx context.Context, store string, snapshot Snapshot) error {
	fields := make(map[string]any, len(snapshot.Entries)+1)
	fields[readingField], _ = json.Marshal(snapshot.Reading) // Strings, numbers and present times always encode.
	for id, entry := range snapshot.Entries {
		fields[strconv.FormatUint(id, 10)], _ = json.Marshal(entry)
	}
	key, pipe := shelfKey(store), s.Redis.TxPipeline()
	pipe.Unlink(ctx, key)
	pipe.HSet(ctx, key, fields)
	pipe.Expire(ctx, key, shelfLife)
	if _, err := pipe.Exec(ctx); err != nil {
		return fmt.Errorf("save the feed of %s: %w", store, err)
	}
	return nil
}

// turnTerm is short, so that a killed process holds nobody up.
const turnTerm = 5 * time.Second

// A term of zero deletes the key.
var extendTurn = redis.NewScript(`return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('PEXPIRE', KEYS[1], ARGV[2]) or 0`)

// InTurn runs read unless a store's feed is being read already, and reports whether it did.
func (s Shelf) InTurn(ctx context.Context, store string, read func() error) (bool, error) {
	key, holder := shelfKey(store)+":turn", rand.Text()
	if taken, err := s.Redis.SetNX(ctx, key, holder, turnTerm).Result(); err != nil || !taken {
		return false, err
	}
	// Errors are ignored: a lost turn costs one more reading, within the budget.
	extend := func(term time.Duration) { extendTurn.Run(ctx, s.Redis, []string{key}, holder, term.Milliseconds()) }
	defer extend(0)
	done := make(chan error)
	go func() { done <- read() }()
	for ticks := time.Tick(turnTerm / 3); ; {
		select {
		case err := <-done:
			return true, err
		case <-ticks:
			extend(turnTerm)
		}
	}
}

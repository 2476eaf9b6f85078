package feed

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/base/retry"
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
	if time.Until(snapshot.At) > time.Minute {
		return Snapshot{} // The clock has stepped back, and the reading would pass for new until it caught up.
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

var (
	// A turn with more than its term left was taken before Redis's clock stepped back.
	takeTurn = redis.NewScript(`
		if redis.call('PTTL', KEYS[1]) > tonumber(ARGV[2]) then redis.call('DEL', KEYS[1]) end
		return redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2]) and 1 or 0`)
	// A term of zero deletes the key.
	extendTurn = redis.NewScript(`
		return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('PEXPIRE', KEYS[1], ARGV[2]) or 0`)
)

// InTurn runs read unless a store's feed is being read already, and reports whether it did.
func (s Shelf) InTurn(ctx context.Context, store string, read func() error) (bool, error) {
	keys, holder := []string{shelfKey(store) + ":turn"}, rand.Text()
	taken, err := takeTurn.Run(ctx, s.Redis, keys, holder, turnTerm.Milliseconds()).Bool()
	if err != nil || !taken {
		return false, err
	}
	// Errors are ignored: a lost turn costs one more reading, within the budget.
	extend := func(term time.Duration) { extendTurn.Run(ctx, s.Redis, keys, holder, term.Milliseconds()) }
	defer extend(0)

	reading, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		for retry.Sleep(reading, turnTerm/3) == nil {
			extend(turnTerm)
		}
	}()
	return true, read()
}

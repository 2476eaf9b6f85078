package schedule

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// upgradedKey exists once every item names its users, and every selector its page.
const upgradedKey = "pt:{schedule}:upgraded"

// UsersFunc returns some of the users who watch each of the items.
type UsersFunc func(ctx context.Context, itemIDs []uint64) ([][]uint64, error)

// Upgrade adds users and pages to the items that the first release stored without them.
// Workers may claim meanwhile. Once it has succeeded, it costs one command.
func (s *Schedule) Upgrade(ctx context.Context, usersOf UsersFunc) error {
	done, err := s.redis.Exists(ctx, upgradedKey).Result()
	if err != nil || done == 1 {
		return err
	}
	stores, err := s.StoreNames(ctx, "", math.MaxInt)
	// Nothing is written to an empty Redis, since its being empty is how a loss of data is detected.
	if err != nil || len(stores) == 0 {
		return err
	}
	for _, store := range stores {
		if err := s.upgradeStore(ctx, store, usersOf); err != nil {
			return fmt.Errorf("upgrade the queue of %s: %w", store, err)
		}
	}
	return s.redis.Set(ctx, upgradedKey, 1, 0).Err()
}

func (s *Schedule) upgradeStore(ctx context.Context, store string, usersOf UsersFunc) error {
	var cursor uint64
	for {
		fields, next, err := s.redis.HScan(ctx, key(store, "specs"), cursor, "", editsPerCall).Result()
		if err != nil {
			return err
		}
		err = s.upgradeItems(ctx, store, outdated(fields), usersOf)
		if err != nil || next == 0 {
			return err
		}
		cursor = next
	}
}

// storedSpec is an item's spec, both decoded and as Redis holds it.
type storedSpec struct {
	spec
	itemID  uint64
	encoded string
}

// outdated returns the specs without users, from a list in which ids and specs alternate.
func outdated(fields []string) (found []storedSpec) {
	for pair := range slices.Chunk(fields, 2) {
		id, _ := strconv.ParseUint(pair[0], 10, 64) // Only Sync and Recheck write these.
		item := storedSpec{itemID: id, encoded: pair[1]}
		err := json.Unmarshal([]byte(item.encoded), &item.spec)
		if err == nil && len(item.Users) == 0 {
			found = append(found, item)
		}
	}
	return found
}

func (s *Schedule) upgradeItems(ctx context.Context, store string, items []storedSpec, usersOf UsersFunc) error {
	ids := make([]uint64, len(items))
	for i, item := range items {
		ids[i] = item.itemID
	}
	users, err := usersOf(ctx, ids)
	if err != nil {
		return err
	}
	byStore := edits{}
	for i, item := range items {
		encoded, err := json.Marshal(item.sharedBy(users[i]))
		if err != nil {
			return err
		}
		byStore.add(store, item.itemID, item.encoded, encoded)
	}
	return s.apply(ctx, upgradeScript, byStore)
}

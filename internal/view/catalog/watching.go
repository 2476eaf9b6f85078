package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/schemas"
)

// A watch id is random in its low bits, and derives from its user and subject in the others.
// So a user's watches on one subject are neighbours in their list, and finding them needs no index.
const (
	randomIDBits = 40
	randomIDMask = 1<<randomIDBits - 1
)

// NewWatchID gives the id for a new watch. Watching finds only watches with such ids.
func NewWatchID(userID, subjectID uint64) uint64 {
	return firstWatchID(userID, subjectID) | max(ident.New()&randomIDMask, 1)
}

func firstWatchID(userID, subjectID uint64) uint64 {
	return ident.Derive("watch", ident.Pack(userID, subjectID)) &^ randomIDMask
}

// Watching reports whether a user has a watch on a subject, be it paused or expired.
// It takes one short range read, however many watches either has.
func (c *Catalog) Watching(ctx context.Context, userID, subjectID uint64) (bool, error) {
	// Outside a pipeline, it can share a round trip with other requests.
	neighbours, err := c.redis.ZRangeArgs(ctx, neighboursOf(userID, subjectID)).Result()
	if err != nil {
		return false, fmt.Errorf("finding watches by their subject: %w", err)
	}
	return listsSubject(neighbours, subjectID), nil
}

// Watched gives those of the subjects that a user is Watching, in one round trip.
func (c *Catalog) Watched(ctx context.Context, userID uint64, subjectIDs []uint64) ([]uint64, error) {
	neighbours := make([]*redis.StringSliceCmd, len(subjectIDs))
	err := c.pipelined(ctx, func(pipe redis.Pipeliner) {
		for i, id := range subjectIDs {
			neighbours[i] = pipe.ZRangeArgs(ctx, neighboursOf(userID, id))
		}
	})
	if err != nil {
		return nil, fmt.Errorf("finding watches by their subjects: %w", err)
	}
	var watched []uint64
	for i, id := range subjectIDs {
		if listsSubject(neighbours[i].Val(), id) {
			watched = append(watched, id)
		}
	}
	return watched, nil
}

// Unwatched gives those of the subjects that have no watch at all, not even a paused or expired one, in one round trip.
func (c *Catalog) Unwatched(ctx context.Context, subjectIDs []uint64) ([]uint64, error) {
	exists := make([]*redis.IntCmd, len(subjectIDs))
	err := c.pipelined(ctx, func(pipe redis.Pipeliner) {
		for i, id := range subjectIDs {
			exists[i] = pipe.Exists(ctx, recordsKey(id))
		}
	})
	if err != nil {
		return nil, fmt.Errorf("finding unwatched subjects: %w", err)
	}
	var unwatched []uint64
	for i, id := range subjectIDs {
		if exists[i].Val() == 0 {
			unwatched = append(unwatched, id)
		}
	}
	return unwatched, nil
}

// neighboursOf is the part of a user's list that holds any watch of theirs on a subject.
func neighboursOf(userID, subjectID uint64) redis.ZRangeArgs {
	first := firstWatchID(userID, subjectID)
	return redis.ZRangeArgs{Key: listKey(userID), ByLex: true, Start: "[" + byID + ident.Pack(first), Stop: "(" + byID + ident.Pack(first+randomIDMask+1)}
}

func listsSubject(members []string, subjectID uint64) bool {
	return slices.ContainsFunc(members, func(member string) bool { return parseListed(member).SubjectID == subjectID })
}

// WatchedItem gives the id, store, sku and link that a subject's watches name, or ErrNotFound.
func (c *Catalog) WatchedItem(ctx context.Context, subjectID uint64) (*schemas.Item, error) {
	stored, err := c.redis.Get(ctx, itemKey(subjectID)).Result()
	if errors.Is(err, redis.Nil) {
		return nil, ErrNotFound
	}
	if err != nil {
		return nil, fmt.Errorf("reading subject %d: %w", subjectID, err)
	}
	return decodeItem(stored, subjectID)
}

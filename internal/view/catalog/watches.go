package catalog

import (
	"context"
	_ "embed" // For the scripts.
	"encoding/base64"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/schemas"
)

// A user's list is a sorted set, read by member, with two members for each watch:
//
//	"i" | watch id | subject id | time of creation    to look it up
//	"p" or "r" | time of creation | watch id          to page products or routes in order
//
// It only points the way: the subject's hash says whether the watch exists, and whose it is.
const (
	byID        = "i"
	productList = "p"
	routeList   = "r"
	cursorSize  = uint48Size + idSize
)

var (
	//go:embed lua/list_page.lua
	listPageSource string
	listPage       = redis.NewScript(listPageSource)
)

// Ref says where a watch is kept.
type Ref struct{ SubjectID, WatchID uint64 }

// RefOf gives the place of a watch.
func RefOf(watch *schemas.Watch) Ref { return Ref{SubjectID: SubjectOf(watch), WatchID: watch.GetId()} }

func listOf(watch *schemas.Watch) string {
	if IsFlight(watch) {
		return routeList
	}
	return productList
}

func parseListed(member string) Ref {
	return Ref{WatchID: ident.Unpack(member[len(byID):], 0), SubjectID: ident.Unpack(member[len(byID):], 1)}
}

// Watch gives one of a user's watches, or ErrNotFound.
func (c *Catalog) Watch(ctx context.Context, userID, id uint64) (*schemas.Watch, error) {
	members, err := c.redis.ZRangeArgs(ctx, redis.ZRangeArgs{
		Key: listKey(userID), ByLex: true, Start: "[" + byID + ident.Pack(id), Stop: "(" + byID + ident.Pack(id+1),
	}).Result()
	if err != nil {
		return nil, fmt.Errorf("finding a watch: %w", err)
	}
	watches, err := c.listed(ctx, userID, members)
	if err != nil {
		return nil, err
	}
	if len(watches) == 0 {
		return nil, ErrNotFound
	}
	return watches[0], nil
}

// Watches gives a page of a user's product watches, oldest first, and the cursor of the next page, which is
// empty after the last. Cursors are safe in URLs; one that did not come from here gives ErrInvalid.
func (c *Catalog) Watches(ctx context.Context, userID uint64, cursor string, limit int) (watches []*schemas.Watch, next string, err error) {
	return c.page(ctx, userID, productList, cursor, limit)
}

// FlightWatches is Watches for the watches on routes.
func (c *Catalog) FlightWatches(ctx context.Context, userID uint64, cursor string, limit int) (watches []*schemas.Watch, next string, err error) {
	return c.page(ctx, userID, routeList, cursor, limit)
}

func (c *Catalog) page(ctx context.Context, userID uint64, list, cursor string, limit int) (watches []*schemas.Watch, next string, err error) {
	after, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil || cursor != "" && len(after) != cursorSize {
		return nil, "", invalid("cursor", "pass the one that came with the page before, or none")
	}
	size := pageSize(limit)
	members, err := listPage.Run(ctx, c.redis, []string{listKey(userID)}, list, after, size+1).StringSlice()
	if err != nil {
		return nil, "", fmt.Errorf("listing watches: %w", err)
	}
	if len(members) > size {
		members = members[:size]
		last := members[size-1][len(byID):]
		next = base64.RawURLEncoding.EncodeToString([]byte(last[2*idSize:] + last[:idSize]))
	}
	watches, err = c.listed(ctx, userID, members)
	return watches, next, err
}

// CursorAfter gives the cursor of the page that follows a watch.
func CursorAfter(watch *schemas.Watch) string {
	return base64.RawURLEncoding.EncodeToString(append(appendUint48(nil, watch.GetCreatedAtMs()), ident.Pack(watch.GetId())...))
}

// CountWatches counts a user's watches of both kinds, the paused and expired included.
func (c *Catalog) CountWatches(ctx context.Context, userID uint64) (int, error) {
	count, err := c.redis.ZLexCount(ctx, listKey(userID), "("+productList, "+").Result()
	if err != nil {
		return 0, fmt.Errorf("counting watches: %w", err)
	}
	return int(count), nil
}

// listed follows members of a user's list, and keeps their order.
func (c *Catalog) listed(ctx context.Context, userID uint64, members []string) ([]*schemas.Watch, error) {
	refs := make([]Ref, len(members))
	for i, member := range members {
		refs[i] = parseListed(member)
	}
	found, err := c.StoredWatches(ctx, refs)
	if err != nil {
		return nil, err
	}
	watches := make([]*schemas.Watch, 0, len(found))
	for _, watch := range found {
		if watch.Event.GetUserId() == userID {
			watches = append(watches, watch.Event)
		}
	}
	return watches, nil
}

// WatchesByRef reads watches in one round trip. Deleted ones are absent.
// Those of one subject share their Item.
func (c *Catalog) WatchesByRef(ctx context.Context, refs []Ref) (map[Ref]*schemas.Watch, error) {
	found, err := c.StoredWatches(ctx, refs)
	if err != nil {
		return nil, err
	}
	watches := make(map[Ref]*schemas.Watch, len(found))
	for _, watch := range found {
		watches[RefOf(watch.Event)] = watch.Event
	}
	return watches, nil
}

// StoredWatches is WatchesByRef with the versions, in the order of refs.
func (c *Catalog) StoredWatches(ctx context.Context, refs []Ref) ([]Versioned[*schemas.Watch], error) {
	records := make([]*redis.StringCmd, len(refs))
	storedItems := make(map[uint64]*redis.StringCmd)
	err := c.pipelined(ctx, func(pipe redis.Pipeliner) {
		for i, ref := range refs {
			records[i] = pipe.HGet(ctx, recordsKey(ref.SubjectID), ident.Pack(ref.WatchID))
		}
		// Items come last, so that a watch made meanwhile is never seen without its item.
		for _, ref := range refs {
			if storedItems[ref.SubjectID] == nil {
				storedItems[ref.SubjectID] = pipe.Get(ctx, itemKey(ref.SubjectID))
			}
		}
	})
	if err != nil {
		return nil, fmt.Errorf("reading watches: %w", err)
	}
	watches := make([]Versioned[*schemas.Watch], 0, len(refs))
	items := make(map[uint64]*schemas.Item, len(storedItems))
	for i, ref := range refs {
		if records[i].Val() == "" {
			continue
		}
		if items[ref.SubjectID] == nil {
			if items[ref.SubjectID], err = decodeItem(storedItems[ref.SubjectID].Val(), ref.SubjectID); err != nil {
				return nil, fmt.Errorf("reading watch %d: %w", ref.WatchID, err)
			}
		}
		watch, err := decodeWatch(records[i].Val(), ref.WatchID, items[ref.SubjectID])
		if err != nil {
			return nil, fmt.Errorf("reading watch %d: %w", ref.WatchID, err)
		}
		watches = append(watches, watch)
	}
	return watches, nil
}

// Package schedule keeps a queue of checks for each store in Redis, from which
// any number of workers claim due work under a lease.
//
// Due checks are served in rounds, with one check for each user in a round. A
// user's backlog therefore delays another's check by one request at most.
package schedule

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/shop/link"
	"github.com/pricetide/pricetide/schemas"
)

// Schedule is every store's queue. Any call may be repeated after an error.
type Schedule struct {
	redis redis.UniversalClient
	rules polling.Rules
	plan  atomic.Pointer[polling.Plan]
}

// New gives the schedule kept in a Redis. Rules left at zero take their defaults.
func New(client redis.UniversalClient, rules polling.Rules) *Schedule {
	return &Schedule{redis: client, rules: rules}
}

// User stands for a user wherever work is shared out. The zero User owns the work that names none.
type User string

// Interest is how many active watches an item has.
type Interest struct {
	Item     *schemas.Item
	Watchers int
	// Users are some of the watchers. The item is checked in the earliest turn of any of them.
	Users []uint64
	// Revision changes when a route gains dates.
	Revision int64
}

// spec is what Sync knows about an item.
type spec struct {
	URL      string `json:"url"`
	Selector string `json:"selector,omitempty"`
	// Page is set with Selector, and is the id that the link has without one.
	Page     uint64 `json:"page,omitempty,string"`
	Watchers int    `json:"watchers"`
	Users    []User `json:"users,omitempty"`
	// CapMs is the longest gap that so many watchers allow, however scarce checks are.
	CapMs int64 `json:"cap"`
	// Flight is a route or, with Once, a fare that leaves the queue when its rechecks are answered.
	Flight *schemas.Flight `json:"flight,omitempty"`
	Once   bool            `json:"once,omitempty"`
	// Revision makes a route due whenever it differs from that of its last check.
	Revision string `json:"revision,omitempty"`
}

// Sync makes the schedule follow the watches. A new item is due now, one whose
// watchers raised its tier comes forward, and one with no watchers is removed.
// Products without a link cannot be polled and are ignored.
func (s *Schedule) Sync(ctx context.Context, now time.Time, interests []Interest) error {
	byStore := edits{}
	for _, interest := range interests {
		item := interest.Item
		if item.GetUrl() == "" && item.GetFlight() == nil {
			continue
		}
		var encoded []byte
		if interest.Watchers > 0 {
			var err error
			encoded, err = json.Marshal(s.specOf(interest))
			if err != nil {
				return fmt.Errorf("encode item %d: %w", item.GetId(), err)
			}
		}
		byStore.add(item.GetStore(), item.GetId(), encoded, now.UnixMilli())
	}
	return s.apply(ctx, syncScript, byStore)
}

func (s *Schedule) specOf(interest Interest) spec {
	item := interest.Item
	if item.GetFlight() != nil {
		return routeSpec(interest).sharedBy(interest.Users)
	}
	longest := s.rules.Cap(polling.Demand{Watchers: interest.Watchers}.Tier(), math.MaxInt64)
	product := spec{
		URL: item.GetUrl(), Selector: item.GetSelector(), Watchers: interest.Watchers, CapMs: longest.Milliseconds(),
	}
	return product.sharedBy(interest.Users)
}

// sharedBy adds what lets an item take its users' turns, and share requests with the others at its link.
func (s spec) sharedBy(userIDs []uint64) spec {
	for _, id := range userIDs {
		s.Users = append(s.Users, User(strconv.FormatUint(id, 36)))
	}
	if s.Selector != "" {
		page, _ := link.Parse(s.URL) // An item whose link does not parse shares nothing.
		s.Page = page.ItemID
	}
	return s
}

// Recheck asks for a check that begins at or after a time.
type Recheck struct {
	Store  string
	ItemID uint64
	At     time.Time
	// Flight is set for a fare.
	Flight *schemas.Flight
}

// RecheckOf gives the request for a product or a fare. A product is polled at the
// store that its link names, even if it was first pushed under another name.
func RecheckOf(item *schemas.Item, at time.Time) Recheck {
	recheck := Recheck{Store: item.GetStore(), ItemID: item.GetId(), At: at, Flight: item.GetFlight()}
	if page, err := link.Parse(item.GetUrl()); err == nil {
		recheck.Store = page.Store
	}
	return recheck
}

// Recheck puts items first in their store's queue once their time has come. A
// request stands until a check that began in time yields a price. Of several
// for one item, the earliest and the latest are kept. Unknown products are
// ignored, and a fare that no watch covers is not searched.
func (s *Schedule) Recheck(ctx context.Context, rechecks []Recheck) error {
	byStore := edits{}
	for _, recheck := range rechecks {
		encoded, err := fareSpec(recheck.Flight)
		if err != nil {
			return fmt.Errorf("encode fare %d: %w", recheck.ItemID, err)
		}
		byStore.add(recheck.Store, recheck.ItemID, max(recheck.At.UnixMilli(), 0), encoded)
	}
	return s.apply(ctx, recheckScript, byStore)
}

// Park stops claims on a store until a time. It never shortens an earlier Park.
func (s *Schedule) Park(ctx context.Context, now time.Time, store string, until time.Time) error {
	// Rounded up, so that no claim comes a moment too soon.
	untilMs := until.Add(time.Millisecond - 1).UnixMilli()
	return s.apply(ctx, parkScript, edits{store: {{untilMs, max(untilMs-now.UnixMilli(), 1)}}})
}

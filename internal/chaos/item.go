package chaos

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/pricetide/pricetide/internal/patience"
	"github.com/pricetide/pricetide/internal/shop"
)

const (
	longestHigh = 3 * time.Second
	// longestLow outlasts a dead worker's session. A repeated alert shows only if its price still holds.
	longestLow = 10 * time.Second
)

// item swings across its watches' target. It keeps a low price until every watcher is told and, if
// polled, a high one until it is read. So whatever the faults, there is exactly one right outcome.
type item struct {
	world *world
	dice  *rand.Rand
	sku   string
	base  cents
	// shop and url are unset if its prices are pushed.
	shop *shop.Shop
	url  string

	id       string
	watchIDs []string
	nextUser int
	moves    cents
}

// start gives the item its first price and watch.
func (it *item) start(ctx context.Context) error {
	it.world.notePrice(it.sku, it.base)
	if err := it.show(ctx, it.base); err != nil {
		return err
	}
	return until(ctx, func() error { return it.watch(ctx, it.world.users[0]) })
}

// confirm repeats the first price until the guard believes it.
func (it *item) confirm(ctx context.Context) error {
	return until(ctx, func() error {
		if err := patience.Sleep(ctx, time.Second); err != nil {
			return err
		}
		if err := it.show(ctx, it.base); err != nil {
			return err
		}
		return it.checkRead(ctx, it.base)
	})
}

// swing goes on until finish is closed, and then completes the move that it is making.
func (it *item) swing(ctx context.Context, finish <-chan struct{}) error {
	defer it.world.swinging.Add(-1)
	for it.rest(longestHigh, finish) {
		if err := it.fall(ctx); err != nil || !it.rest(longestLow, finish) {
			return err
		}
		if err := it.rise(ctx); err != nil {
			return err
		}
	}
	return nil
}

// rest reports whether to go on.
func (it *item) rest(longest time.Duration, finish <-chan struct{}) bool {
	select {
	case <-finish:
		return false
	case <-time.After(time.Duration(it.dice.Int64N(int64(longest)))):
		return true
	}
}

func (it *item) fall(ctx context.Context) error {
	price, err := it.move(ctx, it.base*80/100)
	if err != nil {
		return err
	}
	if err := it.world.awaitTold(ctx, price, it.watchIDs...); err != nil {
		return err
	}
	// Only now is it certain which price a new watch meets first.
	if it.nextUser++; it.nextUser < userCount && it.watch(ctx, it.world.users[it.nextUser]) == nil {
		return it.world.awaitTold(ctx, price, it.watchIDs[len(it.watchIDs)-1])
	}
	return nil
}

func (it *item) rise(ctx context.Context) error {
	price, err := it.move(ctx, it.base)
	if err != nil {
		return err
	}
	if it.shop != nil {
		return until(ctx, func() error { return it.checkRead(ctx, price) })
	}
	_, err = it.move(ctx, it.base) // A pushed price need not last to count.
	return err
}

// move goes to a price that the item has never had, just above level.
func (it *item) move(ctx context.Context, level cents) (cents, error) {
	it.moves++
	price := level + it.moves
	it.world.notePrice(it.sku, price)
	return price, it.show(ctx, price)
}

func (it *item) show(ctx context.Context, price cents) error {
	if it.shop != nil {
		it.shop.Put("/"+it.sku, shop.Product{Title: it.sku, SKU: it.sku, Price: price.String(), Currency: "USD"})
		return nil
	}
	time.Sleep(2 * time.Millisecond) // Readings are dated to the millisecond.
	row := object{"store": "pushed", "sku": it.sku, "title": it.sku, "price": price.String(), "currency": "USD", "observed_at": time.Now()}
	return it.world.users[0].insist(ctx, http.MethodPost, "/v1/observations", []object{row}, nil)
}

func (it *item) watch(ctx context.Context, owner user) error {
	body := object{"target_price": json.Number((it.base * 90 / 100).String())}
	if it.shop != nil {
		body["url"] = it.url
	} else {
		body["store"], body["sku"] = "pushed", it.sku
	}
	var reply struct {
		WatchID string `json:"watch_id"`
		ItemID  string `json:"item_id"`
	}
	if err := owner.call(ctx, http.MethodPost, "/v1/watches", body, &reply); err != nil {
		return err
	}
	it.id, it.watchIDs = reply.ItemID, append(it.watchIDs, reply.WatchID)
	it.world.noteWatch(reply.WatchID)
	return nil
}

func (it *item) checkRead(ctx context.Context, price cents) error {
	var reply struct {
		Price     float64 `json:"current_price"`
		Confirmed bool    `json:"confirmed"`
	}
	if err := it.world.users[0].call(ctx, http.MethodGet, "/v1/items/"+it.id, nil, &reply); err != nil {
		return err
	}
	if centsOf(reply.Price) != price || !reply.Confirmed {
		return fmt.Errorf("%s shows %+v, want %v confirmed", it.sku, reply, price)
	}
	return nil
}

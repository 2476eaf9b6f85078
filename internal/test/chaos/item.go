package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/pricetide/pricetide/internal/base/retry"
)

const (
	longestHigh = 3 * time.Second
	// longestLow outlasts a dead worker's session. A repeated alert shows only if its price still holds.
	longestLow   = 10 * time.Second
	confirmAfter = time.Second
	// longestWait is how long the guard may want a price to last.
	longestWait = 3 * confirmAfter

	// Levels are percentages of an item's usual price.
	usualLevel, targetLevel, saleLevel = 100, 90, 80
)

// itemKinds are the load. A level under 60 is a drop that the guard holds, and so is every drop of a fare.
// Deep drops are few, and differ in depth, or the guard would rightly take them for a broken parser.
var itemKinds = []struct {
	pushed, fare bool
	count        int
	deepLevels   []cents
}{
	{count: 12, deepLevels: []cents{35, 50}},
	{pushed: true, count: 30, deepLevels: []cents{25, 35, 45, 55}},
	{fare: true, count: 4},
	{fare: true, pushed: true, count: 4},
}

// item moves back and forth across its watches' target. It keeps a low price until every watcher is notified, and
// stays high for two readings. So whatever the faults, there is exactly one right outcome.
type item struct {
	listing
	random   *rand.Rand
	number   int
	usual    cents
	lowLevel cents

	moves cents
	// watchers are the users whose watches were acknowledged. Each user asks for one at most once.
	watchers []int
	nextUser int
}

func newItems(w *world, seed uint64) []*item {
	var items []*item
	for _, kind := range itemKinds {
		for i := range kind.count + len(kind.deepLevels) {
			number := len(items)
			it := &item{
				listing:  newListing(w, number, kind.pushed, kind.fare),
				random:   rand.New(rand.NewPCG(seed, firstItemStream+uint64(number))),
				number:   number,
				usual:    cents(50_000+700*number) * dollar,
				lowLevel: saleLevel,
			}
			if i < len(kind.deepLevels) {
				it.lowLevel = kind.deepLevels[i]
			}
			items = append(items, it)
		}
	}
	return items
}

// isHeld reports whether the guard keeps the item's drops out of history until it has seen them twice.
func (it *item) isHeld() bool { return it.fare || it.lowLevel < saleLevel }

// nextPrice gives a price just above a level, which no item has had before.
func (it *item) nextPrice(level cents) cents {
	it.moves++
	return it.usual*level/100 + it.moves*dollar + cents(it.number)
}

// start gives the item its first price and watch.
func (it *item) start(ctx context.Context) error {
	if _, err := it.move(ctx, usualLevel); err != nil {
		return err
	}
	return retryUntilOK(ctx, func() error { return it.addWatcher(ctx, 0) })
}

// confirm repeats the first price until the guard confirms it.
func (it *item) confirm(ctx context.Context) error {
	price := it.world.truthSnapshot().prices[it.name][0]
	return retryUntilOK(ctx, func() error {
		if err := it.showAgain(ctx, price); err != nil {
			return err
		}
		return it.checkRead(ctx, price)
	})
}

// cycle lowers and raises the price until finish is closed, and then completes the move that it is making.
func (it *item) cycle(ctx context.Context, finish <-chan struct{}) error {
	defer it.world.cycling.Add(-1)
	for it.pause(longestHigh, finish) {
		if err := it.runStep(ctx, it.fall); err != nil || !it.pause(longestLow, finish) {
			return err
		}
		if err := it.runStep(ctx, it.rise); err != nil {
			return err
		}
	}
	return nil
}

// pause waits for a random time, and reports false if finish is closed first.
func (it *item) pause(longest time.Duration, finish <-chan struct{}) bool {
	select {
	case <-finish:
		return false
	case <-time.After(time.Duration(it.random.Int64N(int64(longest)))):
		return true
	}
}

// runStep runs a step as soon as prices are not frozen.
func (it *item) runStep(ctx context.Context, step func(context.Context) error) error {
	if err := it.world.moving.Acquire(ctx, 1); err != nil {
		return err
	}
	defer it.world.moving.Release(1)
	return step(ctx)
}

func (it *item) fall(ctx context.Context) error {
	if it.pushed && it.isHeld() {
		if err := it.glitch(ctx); err != nil {
			return err
		}
	}
	price, err := it.moveAndConfirm(ctx, it.lowLevel)
	if err != nil {
		return err
	}
	if err := it.world.awaitNotified(ctx, price, it.watchers...); err != nil {
		return err
	}
	// Only now is it certain which price a new watch meets first.
	it.nextUser++
	if it.nextUser < userCount && it.addWatcher(ctx, it.nextUser) == nil {
		return it.world.awaitNotified(ctx, price, it.nextUser)
	}
	return nil
}

// glitch shows a low price for one reading. It must reach neither history nor a user.
func (it *item) glitch(ctx context.Context) error {
	if err := it.show(ctx, it.nextPrice(it.lowLevel)); err != nil {
		return err
	}
	_, err := it.move(ctx, usualLevel)
	return err
}

func (it *item) rise(ctx context.Context) error {
	price, err := it.moveAndConfirm(ctx, usualLevel)
	if err != nil {
		return err
	}
	if err := it.awaitPolled(ctx, price); err != nil {
		return err
	}
	// A high re-arms a watch only once another reading has confirmed it.
	// The second reading is in history however soon it is replaced.
	price, err = it.move(ctx, usualLevel)
	if err != nil {
		return err
	}
	return it.awaitPolled(ctx, price)
}

// awaitPolled waits until a price that is not pushed has been read and accepted.
func (it *item) awaitPolled(ctx context.Context, price cents) error {
	if it.pushed {
		return nil
	}
	return retryUntilOK(ctx, func() error { return it.checkRead(ctx, price) })
}

// move shows a new price, which history must then have.
func (it *item) move(ctx context.Context, level cents) (cents, error) {
	price := it.nextPrice(level)
	it.world.updateTruth(func(t *truth) { t.prices[it.name] = append(t.prices[it.name], price) })
	return price, it.show(ctx, price)
}

// moveAndConfirm is move for a price that is to last. The guard cannot fetch a pushed item again,
// so where it needs a second reading, the price is pushed twice.
func (it *item) moveAndConfirm(ctx context.Context, level cents) (cents, error) {
	price, err := it.move(ctx, level)
	if err == nil && it.pushed && (level < usualLevel || it.isHeld()) {
		err = it.showAgain(ctx, price)
	}
	return price, err
}

func (it *item) showAgain(ctx context.Context, price cents) error {
	if err := retry.Sleep(ctx, longestWait); err != nil {
		return err
	}
	return it.show(ctx, price)
}

func (it *item) addWatcher(ctx context.Context, owner int) error {
	id, err := it.watch(ctx, it.world.users[owner], it.usual*targetLevel/100)
	if err != nil {
		return err
	}
	it.watchers = append(it.watchers, owner)
	it.world.updateTruth(func(t *truth) { t.watches[watch{owner, it.number}] = id })
	return nil
}

func (it *item) checkRead(ctx context.Context, price cents) error {
	read, confirmed, err := it.read(ctx)
	if err == nil && (read != price || !confirmed) {
		return fmt.Errorf("%s shows %v (confirmed: %t), want %v confirmed", it.name, read, confirmed, price)
	}
	return err
}

package notify

import (
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pricetide/pricetide/schemas"
)

func errandTo(url string, message int) errand {
	return errand{to: &schemas.Channel{Address: url}, message: &schemas.Message{Id: uint64(message)}, attempt: 1, lease: &testLease{}}
}

type testLease struct{ lost atomic.Bool }

func (l *testLease) Held() bool { return !l.lost.Load() }

func TestQueuedErrandsEndWithTheirLeaseAndAreMadeOnceUnderTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const messages, offeredAgain = 3 * urlLaneWidth, 2 * urlLaneWidth
		made := &journal{}
		pool := newLanes(func(task errand) { time.Sleep(time.Second); made.add(fmt.Sprint(task.message.GetId())) })
		offer := func(count int, under *testLease) {
			for id := range count {
				task := errandTo("one URL", id)
				task.lease = under
				pool.start(task)
			}
			synctest.Wait()
		}
		first := &testLease{}
		offer(messages, first)
		first.lost.Store(true)
		offer(offeredAgain, &testLease{})
		pool.running.Wait()
		for id := range messages {
			if got := made.count(fmt.Sprint(id)); (id < offeredAgain && got != 1) || (id >= offeredAgain && got != 0) {
				t.Errorf("message %d was sent %d times", id, got)
			}
		}
	})
}

func TestBusyLanesLeaveCouriersForOthers(t *testing.T) {
	busy, idle := &lane{couriers: 1}, &lane{}
	if !busy.mayGrow(1) || busy.mayGrow(maxCouriers/2) || !idle.mayGrow(maxCouriers-1) || idle.mayGrow(maxCouriers) {
		t.Error("busy lanes must stop growing at half of the couriers, and idle ones at all of them")
	}
}

func TestMoreURLsThanCouriersAreServedInTurnUpToALimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const taken = maxCouriers + maxWaitingLanes
		var made atomic.Int64
		pool, began := newLanes(func(errand) { time.Sleep(time.Second); made.Add(1) }), time.Now()
		for id := range taken + 1 {
			pool.start(errandTo(fmt.Sprint(id), id))
			pool.start(errandTo(fmt.Sprint(id), id))
		}
		pool.running.Wait()
		if _, held := pool.holding(taken); held || made.Load() != taken || time.Since(began) != taken/maxCouriers*time.Second {
			t.Errorf("made %d errands in %s, and holds the one too many: %t", made.Load(), time.Since(began), held)
		}
		if len(pool.byName) != 0 || pool.total != 0 {
			t.Errorf("%d lanes and %d couriers are left", len(pool.byName), pool.total)
		}
	})
}

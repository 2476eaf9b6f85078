package notify

import (
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pricetide/pricetide/schemas"
)

func taskTo(url string, message int) task {
	return task{to: &schemas.Channel{Address: url}, message: &schemas.Message{Id: uint64(message)}, attempt: 1, lease: &testLease{}}
}

type testLease struct{ lost atomic.Bool }

func (l *testLease) Held() bool { return !l.lost.Load() }

func TestQueuedTasksEndWithTheirLeaseAndAreMadeOnceUnderTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const messages, offeredAgain = 3 * maxURLWorkers, 2 * maxURLWorkers
		made := &journal{}
		workers := newPool(func(done task) { time.Sleep(time.Second); made.add(fmt.Sprint(done.message.GetId())) })
		offer := func(count int, under *testLease) {
			for id := range count {
				next := taskTo("one URL", id)
				next.lease = under
				workers.submit(next)
			}
			synctest.Wait()
		}
		first := &testLease{}
		offer(messages, first)
		first.lost.Store(true)
		offer(offeredAgain, &testLease{})
		workers.running.Wait()
		for id := range messages {
			if got := made.count(fmt.Sprint(id)); (id < offeredAgain && got != 1) || (id >= offeredAgain && got != 0) {
				t.Errorf("message %d was sent %d times", id, got)
			}
		}
	})
}

func TestBusyDestinationsLeaveWorkersForOthers(t *testing.T) {
	busy, idle := &destination{workers: 1}, &destination{}
	if !busy.mayGrow(1) || busy.mayGrow(maxWorkers/2) || !idle.mayGrow(maxWorkers-1) || idle.mayGrow(maxWorkers) {
		t.Error("busy destinations must stop growing at half of the workers, and idle ones at all of them")
	}
}

func TestMoreURLsThanWorkersAreServedInTurnUpToALimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const taken = maxWorkers + maxWaitingDestinations
		var made atomic.Int64
		workers, began := newPool(func(task) { time.Sleep(time.Second); made.Add(1) }), time.Now()
		for id := range taken + 1 {
			workers.submit(taskTo(fmt.Sprint(id), id))
			workers.submit(taskTo(fmt.Sprint(id), id))
		}
		workers.running.Wait()
		if _, held := workers.status(taken); held || made.Load() != taken || time.Since(began) != taken/maxWorkers*time.Second {
			t.Errorf("made %d tasks in %s, and holds the one too many: %t", made.Load(), time.Since(began), held)
		}
		if len(workers.destinations) != 0 || workers.workers != 0 {
			t.Errorf("%d destinations and %d workers are left", len(workers.destinations), workers.workers)
		}
	})
}

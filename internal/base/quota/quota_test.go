package quota

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestSharesLeaveRoomForThoseWhoComeLater(t *testing.T) {
	shares := NewShares(64)
	takeAll := func(user string) (taken int64) {
		for shares.TryAcquire(user, 1) {
			taken++
		}
		return taken
	}
	if got := []int64{takeAll("a"), takeAll("b"), takeAll("c")}; !slices.Equal(got, []int64{32, 16, 8}) {
		t.Errorf("three users in a row got %v", got)
	}
	shares.Release("a", 32)
	shares.Release("b", 16)
	shares.Release("c", 8)
	if len(shares.held) > 0 || takeAll("b") != 32 {
		t.Errorf("not all came back: %v", shares.held)
	}
}

func TestAQueueServesUsersInTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue, served := NewQueue(10, 10), make(chan string, 6)
		for _, user := range []string{"a", "a", "a", "a", "b", "b"} {
			go func() {
				release, _ := queue.Acquire(t.Context(), user, 99)
				served <- user
				time.Sleep(time.Second)
				release()
			}()
			synctest.Wait()
		}
		time.Sleep(time.Minute)
		var order string
		for range 6 {
			order += <-served
		}
		if order != "ababaa" || len(queue.users) > 0 {
			t.Errorf("served %s, and remembers %v", order, queue.users)
		}
	})
}

func TestAWaitThatIsGivenUpHoldsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue := NewQueue(10, 10)
		release, _ := queue.Acquire(t.Context(), "a", 10)
		for _, user := range []string{"a", "b"} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			if _, err := queue.Acquire(ctx, user, 1); err == nil {
				t.Errorf("%s got more than the total", user)
			}
			cancel()
		}
		release()
		if len(queue.users) > 0 || !queue.total.TryAcquire(10) {
			t.Errorf("not all came back: %v", queue.users)
		}
	})
}

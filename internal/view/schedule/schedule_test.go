package schedule

import (
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/schemas"
)

const shop = "shop.example.com"

// fixture is a schedule with the default rules, and a fixed clock.
type fixture struct {
	*Schedule
	t     *testing.T
	start time.Time
}

func newFixture(t *testing.T, ids ...uint64) fixture {
	f := fixture{New(enginetest.Redis(t), polling.Defaults()), t, time.Now().Truncate(time.Second)}
	f.watch(1, ids...)
	return f
}

func (f fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f fixture) watch(watchers int, ids ...uint64) {
	var interests []Interest
	for _, id := range ids {
		interests = append(interests, Interest{Item: &schemas.Item{Id: id, Store: shop, Url: "https://" + shop}, Watchers: watchers})
	}
	f.must(f.Sync(f.t.Context(), f.start, interests))
}

// claim expects exactly these items, in order, some time after the start.
func (f fixture) claim(after time.Duration, want ...uint64) []Task {
	f.t.Helper()
	jobs, err := f.Claim(f.t.Context(), f.start.Add(after), Claim{Store: shop, Owner: "worker", Limit: 10})
	f.must(err)
	tasks := slices.Concat(jobs...)
	var got []uint64
	for _, task := range tasks {
		got = append(got, task.ItemID)
	}
	if !slices.Equal(got, want) {
		f.t.Fatalf("after %v, claimed %v, want %v", after, got, want)
	}
	return tasks
}

func (f fixture) complete(task Task, began time.Duration, finding polling.Finding) {
	f.must(f.Complete(f.t.Context(), []Outcome{{Task: task, Began: f.start.Add(began), Finding: finding, Memo: []byte(began.String())}}))
}

func (f fixture) recheck(id uint64, after time.Duration) {
	f.must(f.Recheck(f.t.Context(), []Recheck{{Store: shop, ItemID: id, At: f.start.Add(after)}}))
}

func (f fixture) wantHinted(after time.Duration, want bool) {
	f.t.Helper()
	stores, err := f.DueStores(f.t.Context(), f.start.Add(after))
	f.must(err)
	if slices.Contains(stores, shop) != want {
		f.t.Fatalf("after %v, the due stores are %v", after, stores)
	}
}

func TestEightWorkersClaimEachItemOnce(t *testing.T) {
	ids := make([]uint64, 10_000)
	for i := range ids {
		ids[i] = 1<<62 + uint64(i) // Beyond what a Lua number holds.
	}
	f := newFixture(t, ids...)
	var workers sync.WaitGroup
	shares := make([][]uint64, 8)
	for i := range shares {
		workers.Go(func() {
			for {
				jobs, err := f.Claim(t.Context(), f.start, Claim{Store: shop, Limit: 7})
				if err != nil {
					t.Error(err)
				}
				if len(jobs) == 0 {
					return
				}
				for _, task := range slices.Concat(jobs...) {
					shares[i] = append(shares[i], task.ItemID)
				}
			}
		})
	}
	workers.Wait()
	if got := slices.Sorted(slices.Values(slices.Concat(shares...))); !slices.Equal(got, ids) {
		t.Errorf("%d claims do not cover %d items once each", len(got), len(ids))
	}
}

func TestADeadWorkersTaskComesDueAndItsLateAnswerIsIgnored(t *testing.T) {
	f := newFixture(t, 1)
	stale := f.claim(0, 1)[0]
	f.claim(5*time.Minute - time.Millisecond)
	successor := f.claim(5*time.Minute, 1)[0]
	f.complete(stale, 0, polling.First)
	f.complete(successor, 5*time.Minute, polling.First)
	f.must(f.Release(t.Context(), []Task{stale}))
	f.claim(25 * time.Minute)
	if memo := string(f.claim(66*time.Minute, 1)[0].Memo); memo != "5m0s" {
		t.Errorf("the memo is %q, want the successor's", memo)
	}
}

func TestAWorkerFreesOnlyItsOwnLeases(t *testing.T) {
	f := newFixture(t, 1)
	f.claim(0, 1)
	f.must(f.ReleaseOwned(t.Context(), "another"))
	f.claim(0)
	f.must(f.ReleaseOwned(t.Context(), "worker"))
	f.claim(0, 1)
}

func TestRechecksGoFirst(t *testing.T) {
	f := newFixture(t, 1, 2, 3)
	f.recheck(3, 0)
	f.recheck(4, 0)
	if tasks := f.claim(0, 3, 1, 2); !tasks[0].Urgent || tasks[1].Urgent {
		t.Errorf("only the first of %+v should be urgent", tasks)
	}
}

func TestARecheckStaysOpenUntilAGoodCheckBeginsInTime(t *testing.T) {
	f := newFixture(t, 1)
	leased := f.claim(0, 1)[0]
	f.recheck(1, 10*time.Minute)
	f.recheck(1, time.Second)
	f.claim(time.Second)
	f.complete(leased, 0, polling.First)
	f.complete(f.claim(time.Second, 1)[0], time.Second, polling.Same)
	f.claim(9 * time.Minute)
	f.complete(f.claim(10*time.Minute, 1)[0], 10*time.Minute, polling.Failed)
	f.claim(10 * time.Minute)
	retry := f.claim(11*time.Minute, 1)[0]
	if !retry.Urgent {
		t.Error("the retry is not urgent")
	}
	f.complete(retry, 11*time.Minute, polling.Same)
	f.claim(30 * time.Minute)
}

func TestMoreWatchersBringChecksForward(t *testing.T) {
	f := newFixture(t, 1, 2, 3)
	tasks := f.claim(0, 1, 2, 3)
	f.complete(tasks[0], 0, polling.First)
	f.complete(tasks[2], 0, polling.First)
	f.watch(101, 1, 2)
	f.watch(2, 3)
	f.complete(tasks[1], 0, polling.First)
	f.claim(14 * time.Minute)
	f.claim(15*time.Minute, 1, 2)
}

func TestAnItemRemovedWhileLeasedLeavesNothing(t *testing.T) {
	f := newFixture(t, 1)
	task := f.claim(0, 1)[0]
	f.recheck(1, 0)
	f.watch(0, 1)
	f.complete(task, 0, polling.First)
	f.must(f.MarkIdle(t.Context(), f.start, shop))
	if keys := f.redis.Keys(t.Context(), "*").Val(); len(keys) > 0 {
		t.Errorf("left behind: %v", keys)
	}
}

func TestHintsFollowTheQueue(t *testing.T) {
	f := newFixture(t, 1)
	f.wantHinted(0, true)
	f.complete(f.claim(0, 1)[0], 0, polling.First)
	f.must(f.MarkIdle(t.Context(), f.start, shop))
	f.wantHinted(time.Minute, false)
	f.wantHinted(5*time.Minute, true)

	stamp := f.redis.HGet(t.Context(), stampsKey, shop).Val()
	f.recheck(1, time.Minute)
	f.must(raiseHintScript.Run(t.Context(), f.redis, hintKeys, shop, stamp, -1).Err())
	f.wantHinted(time.Minute, true)
}

func TestParkingIsNeverShortened(t *testing.T) {
	f := newFixture(t, 1)
	f.must(f.Park(t.Context(), f.start, shop, f.start.Add(2*time.Minute)))
	f.must(f.Park(t.Context(), f.start, shop, f.start.Add(time.Minute)))
	f.claim(time.Minute)
	f.claim(2*time.Minute, 1)
}

func TestAPageThatAlwaysRefusesStepsAside(t *testing.T) {
	f := newFixture(t, 1)
	const promptRetries = 3
	for range promptRetries + 1 {
		f.must(f.Complete(t.Context(), []Outcome{{Task: f.claim(0, 1)[0], Began: f.start, RetryAt: f.start}}))
	}
	f.claim(time.Minute)
}

func TestStoresAndSample(t *testing.T) {
	f := newFixture(t, 1)
	f.claim(0, 1)
	f.watch(1, 2, 3)
	stores, err := f.Stores(t.Context(), shop)
	f.must(err)
	if want := []Store{{Name: shop, Items: 3, Overdue: 2, Leased: 1}}; !slices.Equal(stores, want) {
		t.Errorf("stores are %+v, want %+v", stores, want)
	}
	sample, err := f.Sample(t.Context(), shop, 5)
	f.must(err)
	if slices.Sort(sample); !slices.Equal(sample, []uint64{1, 2, 3}) {
		t.Errorf("the sample is %v", sample)
	}
}

func TestExpeditingBringsEveryCheckForwardTheHottestFirst(t *testing.T) {
	f := newFixture(t, 1)
	f.watch(101, 2)
	for _, task := range f.claim(0, 1, 2) {
		f.complete(task, 0, polling.First)
	}
	f.claim(time.Minute)
	f.must(f.Expedite(t.Context(), f.start.Add(time.Minute), shop))
	f.claim(time.Minute, 2)
	f.claim(time.Minute+time.Second, 1)
}

func TestEveryProcessPlansForTheLoadsThatAnyHasMeasured(t *testing.T) {
	f := newFixture(t, 1, 2, 3)
	scarce := polling.Defaults()
	scarce.DailyChecks = 20
	measuring, other := New(f.redis, scarce), New(f.redis, scarce)
	f.must(measuring.Replan(t.Context(), map[string]polling.Load{shop: {}}))
	f.must(other.Replan(t.Context(), nil))
	if gap := other.lastPlan().ColdGap(shop); gap < 3*time.Hour+36*time.Minute || gap > 5*time.Hour {
		t.Errorf("3 items share 20 checks a day at a gap of %v", gap)
	}

	f.watch(0, 1, 2, 3)
	f.must(f.MarkIdle(t.Context(), f.start, shop))
	f.must(other.Replan(t.Context(), nil))
	if gap := other.lastPlan().ColdGap(shop); gap > 16*time.Minute {
		t.Errorf("a store without items still takes the allowance: the gap is %v", gap)
	}
}

func TestAHotItemGoesAheadOfABacklog(t *testing.T) {
	f := newFixture(t)
	f.watch(101, 9)
	f.complete(f.claim(0, 9)[0], 0, polling.First)
	f.watch(1, 1, 2)
	if tasks := f.claim(time.Hour, 9, 1, 2); tasks[0].Urgent {
		t.Error("its regular check is taken for a confirmation")
	}
}

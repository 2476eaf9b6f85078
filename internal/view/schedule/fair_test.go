package schedule

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/shop/link"
	"github.com/pricetide/pricetide/schemas"
)

const kettle = "https://" + shop + "/kettle"

// watchRange has some users watch the items from first to last.
func (f fixture) watchRange(after time.Duration, first, last uint64, users ...uint64) {
	var interests []Interest
	for id := first; id <= last; id++ {
		item := &schemas.Item{Id: id, Store: shop, Url: fmt.Sprintf("https://%s/%d", shop, id)}
		interests = append(interests, Interest{Item: item, Watchers: len(users), Users: users})
	}
	f.must(f.Sync(f.t.Context(), f.start.Add(after), interests))
}

// watchKettle has user 1 watch one link with the selectors from first to last.
func (f fixture) watchKettle(after time.Duration, first, last uint64) {
	var interests []Interest
	for id := first; id <= last; id++ {
		item := &schemas.Item{Id: id, Store: shop, Url: kettle, Selector: fmt.Sprint("#p", id)}
		interests = append(interests, Interest{Item: item, Watchers: 1, Users: []uint64{1}})
	}
	f.must(f.Sync(f.t.Context(), f.start.Add(after), interests))
}

// jobs claims up to so many jobs, one at a time as a worker would.
func (f fixture) jobs(after time.Duration, most int) (jobs []Job) {
	for range most {
		claimed, err := f.Claim(f.t.Context(), f.start.Add(after), Claim{Store: shop, Limit: 1})
		f.must(err)
		jobs = append(jobs, claimed...)
	}
	return jobs
}

func (f fixture) wantAmong(jobs []Job, first, last uint64) {
	f.t.Helper()
	for id := first; id <= last; id++ {
		if !slices.ContainsFunc(jobs, func(job Job) bool { return job[0].ItemID == id }) {
			f.t.Fatalf("item %d is not among the next %d requests", id, len(jobs))
		}
	}
}

func TestABacklogTakesOnlyItsUsersTurns(t *testing.T) {
	f := newFixture(t)
	f.watchRange(0, 1, 5000, 1)
	f.jobs(0, 100)
	f.watchRange(time.Second, 6001, 6020, 2)

	waiting, err := f.Waiting(t.Context(), f.start.Add(time.Second), shop)
	f.must(err)
	if want := []User{"2", "1"}; !slices.Equal(waiting[shop], want) {
		t.Errorf("%q are waiting, want %q", waiting[shop], want)
	}
	jobs := f.jobs(time.Second, 40)
	f.wantAmong(jobs, 6001, 6020)
	if others := slices.DeleteFunc(jobs, func(job Job) bool { return job[0].ItemID > 6000 }); len(others) != 20 {
		t.Errorf("the user with the backlog got %d of 40 requests", len(others))
	}
}

func TestAnItemInOneUsersBacklogTakesTheTurnOfAnother(t *testing.T) {
	f := newFixture(t)
	f.watchRange(0, 1001, 2000, 1)
	f.jobs(0, 5)
	f.watchRange(time.Second, 1981, 2000, 1, 2)
	f.wantAmong(f.jobs(time.Second, 40), 1981, 2000)
}

func TestAllItemsAtALinkAreOneJobInEveryRound(t *testing.T) {
	f := newFixture(t)
	page, err := link.Parse(kettle)
	f.must(err)
	f.watchKettle(0, 1, 1000)
	f.must(f.Sync(t.Context(), f.start, []Interest{
		{Item: &schemas.Item{Id: page.ItemID, Store: shop, Url: kettle}, Watchers: 1},
	}))
	for _, after := range []time.Duration{0, 59 * time.Minute} {
		jobs := f.jobs(after, 3)
		if len(jobs) != 1 || len(jobs[0]) != 1001 {
			t.Fatalf("after %v, there are %d jobs, want one of 1001 tasks", after, len(jobs))
		}
		var outcomes []Outcome
		for _, task := range jobs[0] {
			outcomes = append(outcomes, Outcome{Task: task, Began: f.start.Add(after), Finding: polling.First})
		}
		f.must(f.Complete(t.Context(), outcomes))
	}
}

func TestSelectorsAddedInARowShareRequests(t *testing.T) {
	f := newFixture(t)
	requests := 0
	for i := range uint64(100) {
		after := time.Duration(i) * 100 * time.Millisecond
		f.watchKettle(after, 10*i+1, 10*i+10)
		requests += len(f.jobs(after, 2))
	}
	if requests > 4 {
		t.Errorf("1,000 selectors added over 10 s took %d requests", requests)
	}
}

func TestAStoreThatNobodyWatchesLeavesNoKeys(t *testing.T) {
	f := newFixture(t)
	f.watchKettle(0, 1, 5)
	f.watchRange(0, 6, 20, 1, 2)
	jobs := f.jobs(0, 3)
	f.complete(jobs[0][0], 0, polling.First)
	f.must(f.Release(t.Context(), jobs[1]))
	f.must(f.MarkIdle(t.Context(), f.start, shop))

	f.watchRange(0, 1, 20)
	f.must(f.MarkIdle(t.Context(), f.start, shop))
	if keys := f.redis.Keys(t.Context(), "*").Val(); len(keys) > 0 {
		t.Errorf("left behind: %v", keys)
	}
}

func TestTheFirstReleasesQueueIsUpgraded(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	// As the first release stored them: user 1 has 100 links, and user 2 one link with three selectors.
	for id := 1; id <= 103; id++ {
		stored := fmt.Sprintf(`{"url":"https://%s/%d","watchers":1,"cap":86400000}`, shop, id)
		if id > 100 {
			stored = fmt.Sprintf(`{"url":%q,"selector":"#p%d","watchers":1,"cap":86400000}`, kettle, id)
		}
		f.must(f.redis.HSet(ctx, key(shop, "specs"), id, stored).Err())
		f.must(f.redis.ZAdd(ctx, key(shop, "due"), redis.Z{Member: id, Score: float64(id)}).Err())
	}
	f.must(f.redis.ZAdd(ctx, namesKey, redis.Z{Member: shop}).Err())
	f.wantAmong(f.jobs(0, 2), 1, 2)

	f.must(f.Upgrade(ctx, func(_ context.Context, ids []uint64) (users [][]uint64, _ error) {
		f.watchRange(0, 3, 3) // The item loses its watchers while the upgrade is under way.
		for _, id := range ids {
			users = append(users, []uint64{1 + id/101})
		}
		return users, nil
	}))
	if jobs := f.jobs(0, 3); !slices.ContainsFunc(jobs, func(job Job) bool { return len(job) == 3 }) {
		t.Errorf("the selectors are not one of the next jobs: %v", jobs)
	}
	if f.redis.HExists(ctx, key(shop, "specs"), "3").Val() {
		t.Error("the upgrade brought an item back")
	}
	f.must(f.Upgrade(ctx, nil)) // A second one asks for nothing.
}

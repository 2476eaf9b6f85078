package sim

import (
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/schemas"
)

// Both get the same rechecks, sales and outcomes, and must hand out the same checks at every minute.
func TestTheQueueHandsOutWhatTheScheduleDoes(t *testing.T) {
	t.Parallel()
	const store, items = "shop.example", 6
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	rng, rules := newRandom(1, 0), polling.Defaults()
	stored, model := schedule.New(enginetest.Redis(t), rules), newQueues(1, items+1)[0]
	paces, tiers := make([]polling.Pace, items+1), make([]polling.Tier, items+1)
	for id := 1; id <= items; id++ {
		watchers := 1 + 200*(id%2)
		tiers[id] = polling.Demand{Watchers: watchers, StoreItems: items}.Tier()
		item := &schemas.Item{Id: uint64(id), Store: store, Url: "https://" + store}
		must(stored.Sync(t.Context(), timeOf(0), []schedule.Interest{{Item: item, Watchers: watchers}}))
		model.due.set(id, 0)
	}

	urgent := 0
	for now := moment(0); now < 10*time.Hour; now += time.Minute {
		if rng.chance(0.2) {
			id, at := 1+rng.IntN(items), now+rng.duration(time.Second, 30*time.Minute)
			must(stored.Recheck(t.Context(), []schedule.Recheck{{Store: store, ItemID: uint64(id), At: timeOf(at)}}))
			model.recheck(id, at)
		}
		if rng.chance(0.01) {
			must(stored.Expedite(t.Context(), timeOf(now-time.Second*10), store))
			model.bringForward(rules, now-time.Second*10, func(id int) polling.Tier { return tiers[id] })
		}
		jobs, err := stored.Claim(t.Context(), timeOf(now), schedule.Claim{Store: store, Limit: items})
		must(err)
		tasks := map[int]schedule.Task{}
		for _, job := range jobs {
			tasks[int(job[0].ItemID)] = job[0]
		}
		for model.nextAt() <= now {
			id, isUrgent := model.claim(now)
			task, found := tasks[id]
			if !found || task.Urgent != isUrgent {
				t.Fatalf("at %v, the queue gives item %d (urgent: %t), and the schedule %+v", now, id, isUrgent, tasks)
			}
			delete(tasks, id)
			if isUrgent {
				urgent++
			}
			finding := polling.Finding(rng.IntN(4))
			must(stored.Complete(t.Context(), []schedule.Outcome{{Task: task, Began: timeOf(now), Finding: finding}}))
			check := polling.Check{ItemID: uint64(id), At: timeOf(now), Finding: finding, Tier: tiers[id], Urgent: isUrgent}
			pace, due := rules.Next(paces[id], check)
			paces[id] = pace
			model.complete(id, now, momentOf(due.Add(time.Millisecond-1).UnixMilli()), pace.Failures > 0, polling.Plan{}.GoesFirst(store, tiers[id]))
		}
		if len(tasks) > 0 {
			t.Fatalf("at %v, only the schedule gives %+v", now, tasks)
		}
	}
	if urgent < 50 {
		t.Errorf("only %d checks answered a recheck, which proves little", urgent)
	}
}

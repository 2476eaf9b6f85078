package polite

import (
	"context"
	"sync"
	"time"
)

// memoryBackend serves one short-lived Client, and forgets nothing.
type memoryBackend struct {
	mu      sync.Mutex
	budgets map[string]*budget
	robots  map[origin]robotsRecord
}

func newMemoryBackend() *memoryBackend {
	return &memoryBackend{budgets: map[string]*budget{}, robots: map[origin]robotsRecord{}}
}

func (b *memoryBackend) budgetOf(store string) *budget {
	if b.budgets[store] == nil {
		b.budgets[store] = &budget{requests: map[int64]int{}}
	}
	return b.budgets[store]
}

func (b *memoryBackend) take(_ context.Context, request slotRequest) (slotReply, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	budget := b.budgetOf(request.store)
	now := time.Now()
	if budget.pausedUntil.After(now) {
		return slotReply{paused: true, wait: budget.pausedUntil.Sub(now)}, nil
	}
	slot := now
	if request.replaces != budget.last.UnixMicro() {
		slot = later(now, later(budget.next, budget.last.Add(request.gap)))
	}
	if slot.Sub(now) > lookahead {
		return slotReply{wait: slot.Sub(now)}, nil
	}
	budget.last = slot
	budget.next = later(budget.next, slot.Add(request.gap))
	budget.crawlDelay = request.crawlDelay
	if request.replaces == 0 {
		budget.requests[unixMinute(now)]++
	}
	return slotReply{slot: slot.UnixMicro(), wait: slot.Sub(now), strikes: budget.strikes}, nil
}

func (b *memoryBackend) penalize(_ context.Context, store string, penalty penalty) (time.Duration, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	budget := b.budgetOf(store)
	now := time.Now()
	budget.strikes = max(budget.strikes, penalty.strikes)
	budget.pausedUntil = later(budget.pausedUntil, now.Add(penalty.pause))
	budget.next = later(budget.next, now.Add(penalty.delay))
	return budget.pausedUntil.Sub(now), nil
}

func (b *memoryBackend) clearStrikes(_ context.Context, store string, seen int) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if budget := b.budgetOf(store); budget.strikes == seen {
		budget.strikes = 0
	}
	return nil
}

func (b *memoryBackend) loadRobots(_ context.Context, origin origin) (robotsRecord, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.robots[origin], nil
}

func (b *memoryBackend) saveRobots(_ context.Context, origin origin, record robotsRecord) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.robots[origin] = record
	return nil
}

// leaseRobots always succeeds: there is no other Client, and one Client fetches an origin's file once at a time.
func (*memoryBackend) leaseRobots(context.Context, origin, string, time.Duration) (bool, error) {
	return true, nil
}

func (b *memoryBackend) states(_ context.Context, stores []string) ([]State, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	states := make([]State, len(stores))
	for i, store := range stores {
		records := map[string]robotsRecord{}
		for origin, record := range b.robots {
			if origin.store == store {
				records[origin.url] = record
			}
		}
		states[i] = newState(*b.budgetOf(store), records, time.Now())
	}
	return states, nil
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

package polite

import (
	"context"
	"sync"
	"time"
)

// memoryLedger serves one short-lived Client, and forgets nothing.
type memoryLedger struct {
	mu       sync.Mutex
	accounts map[string]*account
	robots   map[origin]robotsRecord
}

type account struct {
	last, next, pausedUntil time.Time
	strikes                 int
	crawlDelay              time.Duration
	requests                map[int64]int // By Unix minute.
}

func newMemoryLedger() *memoryLedger {
	return &memoryLedger{accounts: map[string]*account{}, robots: map[origin]robotsRecord{}}
}

func (l *memoryLedger) account(store string) *account {
	if l.accounts[store] == nil {
		l.accounts[store] = &account{requests: map[int64]int{}}
	}
	return l.accounts[store]
}

func (l *memoryLedger) take(_ context.Context, claim claim) (offer, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	account, now := l.account(claim.store), time.Now()
	if account.pausedUntil.After(now) {
		return offer{paused: true, wait: account.pausedUntil.Sub(now)}, nil
	}
	slot := now
	if claim.replaces != account.last.UnixMicro() {
		slot = later(now, later(account.next, account.last.Add(claim.gap)))
	}
	if slot.Sub(now) > horizon {
		return offer{wait: slot.Sub(now)}, nil
	}
	account.last, account.next, account.crawlDelay = slot, later(account.next, slot.Add(claim.gap)), claim.crawlDelay
	if claim.replaces == 0 {
		account.requests[unixMinute(now)]++
	}
	return offer{slot: slot.UnixMicro(), wait: slot.Sub(now), strikes: account.strikes}, nil
}

func (l *memoryLedger) penalize(_ context.Context, store string, penalty penalty) (time.Duration, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	account, now := l.account(store), time.Now()
	account.strikes = max(account.strikes, penalty.strikes)
	account.pausedUntil = later(account.pausedUntil, now.Add(penalty.pause))
	account.next = later(account.next, now.Add(penalty.delay))
	return account.pausedUntil.Sub(now), nil
}

func (l *memoryLedger) forgive(_ context.Context, store string, seen int) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if account := l.account(store); account.strikes == seen {
		account.strikes = 0
	}
	return nil
}

func (l *memoryLedger) loadRobots(_ context.Context, origin origin) (robotsRecord, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.robots[origin], nil
}

func (l *memoryLedger) saveRobots(_ context.Context, origin origin, record robotsRecord) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.robots[origin] = record
	return nil
}

// leaseRobots has no rival to keep out: a Client fetches one at a time as it is.
func (*memoryLedger) leaseRobots(context.Context, origin, string, time.Duration) (bool, error) {
	return true, nil
}

func (l *memoryLedger) states(_ context.Context, stores []string) ([]State, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	states := make([]State, len(stores))
	for i, store := range stores {
		records := map[string]robotsRecord{}
		for origin, record := range l.robots {
			if origin.store == store {
				records[origin.url] = record
			}
		}
		states[i] = newState(*l.account(store), records, time.Now())
	}
	return states, nil
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

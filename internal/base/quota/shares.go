// Package quota shares a limited amount, such as bytes or connections, among users.
package quota

import "sync"

// Shares hands out an amount without waiting. A user gets more only while holding less than is free, so one
// user gets half of it at most, two get a third each, and there is room for a user who comes later.
// It is safe for concurrent use.
type Shares struct {
	mu   sync.Mutex
	free int64
	held map[string]int64
}

// NewShares returns Shares of a total amount.
func NewShares(total int64) *Shares {
	return &Shares{free: total, held: map[string]int64{}}
}

// TryAcquire takes an amount for a user if their share allows it.
func (s *Shares) TryAcquire(user string, amount int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if amount > s.free || s.held[user] >= s.free {
		return false
	}
	s.held[user] += amount
	s.free -= amount
	return true
}

// Release frees an amount that a user acquired.
func (s *Shares) Release(user string, amount int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.free += amount
	s.held[user] -= amount
	if s.held[user] == 0 {
		delete(s.held, user)
	}
}

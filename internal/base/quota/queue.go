package quota

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// Queue hands out an amount to those who wait for it. Each user waits for their own share
// first, so however much one user asks for, no more than one share is ahead of another user.
// It is safe for concurrent use.
type Queue struct {
	total *semaphore.Weighted
	share int64

	mu    sync.Mutex
	users map[string]*userShare // Only the users who hold or wait for an amount.
}

type userShare struct {
	share *semaphore.Weighted
	calls int // Calls of Acquire that wait or are not yet released. Guarded by Queue.mu.
}

// NewQueue returns a Queue for a total amount, of which one user may hold a share.
func NewQueue(total, share int64) *Queue {
	return &Queue{total: semaphore.NewWeighted(total), share: min(share, total), users: map[string]*userShare{}}
}

// Acquire waits for an amount, or for a whole share if that is less. It fails only when ctx ends.
func (q *Queue) Acquire(ctx context.Context, user string, amount int64) (release func(), err error) {
	amount = min(amount, q.share)
	own := q.join(user)
	if err := own.Acquire(ctx, amount); err != nil {
		q.leave(user)
		return nil, err
	}
	releaseOwn := func() {
		own.Release(amount)
		q.leave(user)
	}
	if err := q.total.Acquire(ctx, amount); err != nil {
		releaseOwn()
		return nil, err
	}
	return func() {
		q.total.Release(amount)
		releaseOwn()
	}, nil
}

func (q *Queue) join(user string) *semaphore.Weighted {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.users[user] == nil {
		q.users[user] = &userShare{share: semaphore.NewWeighted(q.share)}
	}
	q.users[user].calls++
	return q.users[user].share
}

func (q *Queue) leave(user string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.users[user].calls--
	if q.users[user].calls == 0 {
		delete(q.users, user)
	}
}

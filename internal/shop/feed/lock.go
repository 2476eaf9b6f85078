package feed

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/base/retry"
)

const (
	// lockTTL is short, so that a killed process does not keep others waiting.
	lockTTL           = 5 * time.Second
	lockRenewInterval = lockTTL / 3
)

// Both scripts take the lock's key, its holder and a TTL in milliseconds.
var (
	// acquireLock first drops a lock with more than the TTL left, which was taken before Redis's clock stepped back.
	acquireLock = redis.NewScript(`
		if redis.call('PTTL', KEYS[1]) > tonumber(ARGV[2]) then redis.call('DEL', KEYS[1]) end
		return redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2]) and 1 or 0`)
	// setLockTTL does nothing unless the holder still has the lock. A TTL of zero releases the lock.
	setLockTTL = redis.NewScript(`
		return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('PEXPIRE', KEYS[1], ARGV[2]) or 0`)
)

// WithLock runs download while it holds the lock on a store's feed. It returns false, without waiting,
// if another download holds the lock.
func (s Cache) WithLock(ctx context.Context, store string, download func() error) (bool, error) {
	keys := []string{snapshotKey(store) + ":turn"}
	holder := rand.Text()
	acquired, err := acquireLock.Run(ctx, s.Redis, keys, holder, lockTTL.Milliseconds()).Bool()
	if err != nil || !acquired {
		return false, err
	}
	// Errors are ignored: a lost lock costs one extra download, which still counts against the store's budget.
	setTTL := func(ttl time.Duration) { setLockTTL.Run(ctx, s.Redis, keys, holder, ttl.Milliseconds()) }
	defer setTTL(0)

	renewing, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		for retry.Sleep(renewing, lockRenewInterval) == nil {
			setTTL(lockTTL)
		}
	}()
	return true, download()
}

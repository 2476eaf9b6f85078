package api

import (
	"context"
	"crypto/rand"
	"net/http"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/base/ident"
)

const (
	// lockLease outlasts any request, so a lock expires only under a process that died.
	lockLease = requestTimeout + time.Second
	lockRetry = 5 * time.Millisecond
)

var unlockScript = redis.NewScript(`
if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end
return 0`)

// lock makes requests that read and then rewrite one thing take turns, over all processes.
// Records are written whole, so without it an edit could undo another.
func (s *server) lock(ctx context.Context, id uint64) (unlock func(), err error) {
	key, holder := "pt:edit:"+ident.Format(id), rand.Text()
	for {
		taken, err := s.pipeline.Redis().SetNX(ctx, key, holder, lockLease).Result()
		if err != nil {
			return nil, redisServer.failed(err)
		}
		if taken {
			// If unlocking fails, the lease runs out.
			return func() { unlockScript.Run(context.WithoutCancel(ctx), s.pipeline.Redis(), []string{key}, holder) }, nil
		}
		select {
		case <-ctx.Done():
			return nil, problem(http.StatusConflict, "another request is changing the same thing: try again")
		case <-time.After(lockRetry):
		}
	}
}

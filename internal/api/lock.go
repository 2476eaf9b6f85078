package api

import (
	"context"
	"crypto/rand"
	"net/http"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/retry"
)

const (
	// lockLease outlasts any request, so a lock expires only under a process that died.
	lockLease        = requestTimeout + time.Second
	lockPollInterval = 5 * time.Millisecond
)

// unlockScript deletes a lock if the given holder still has it.
var unlockScript = redis.NewScript(`
if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end
return 0`)

// lock takes the lock of a user or a watch, over all processes, and waits for it until ctx ends.
// Records are written whole, so a request that reads one and writes it back could otherwise undo another's edit.
func (s *server) lock(ctx context.Context, id uint64) (unlock func(), err error) {
	client := s.pipeline.Redis()
	key := "pt:edit:" + ident.Format(id)
	holder := rand.Text()
	for {
		acquired, err := client.SetNX(ctx, key, holder, lockLease).Result()
		if err != nil {
			return nil, redisServer.failed(err)
		}
		if acquired {
			// If unlocking fails, the lease runs out.
			return func() { unlockScript.Run(context.WithoutCancel(ctx), client, []string{key}, holder) }, nil
		}
		if retry.Sleep(ctx, lockPollInterval) != nil {
			return nil, problem(http.StatusConflict, "another request is changing the same thing: try again")
		}
	}
}

package schedule

import (
	"context"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"
)

// heartbeatsKey holds a count and not a time, so that no two clocks need to agree.
const heartbeatsKey = "pt:{schedule}:pulse"

// Heartbeat shows that a worker is looking for work.
func (s *Schedule) Heartbeat(ctx context.Context) error {
	return s.redis.Incr(ctx, heartbeatsKey).Err()
}

// Heartbeats returns the number of heartbeats of all workers. It is zero until a worker has run.
func (s *Schedule) Heartbeats(ctx context.Context) (int64, error) {
	beats, err := s.redis.Get(ctx, heartbeatsKey).Int64()
	if err != nil && !errors.Is(err, redis.Nil) {
		return 0, fmt.Errorf("read the fetchers' pulse: %w", err)
	}
	return beats, nil
}

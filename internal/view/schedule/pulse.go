package schedule

import (
	"context"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"
)

// pulseKey holds a count and not a time, so that no two clocks need to agree.
const pulseKey = "pt:{schedule}:pulse"

// Beat shows that a worker is looking for work.
func (s *Schedule) Beat(ctx context.Context) error {
	return s.redis.Incr(ctx, pulseKey).Err()
}

// Pulse gives the number of beats of all workers. It is zero until one has run.
func (s *Schedule) Pulse(ctx context.Context) (int64, error) {
	beats, err := s.redis.Get(ctx, pulseKey).Int64()
	if err != nil && !errors.Is(err, redis.Nil) {
		return 0, fmt.Errorf("read the fetchers' pulse: %w", err)
	}
	return beats, nil
}

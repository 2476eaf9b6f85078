package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

// Timer is a key and the time at which it is due. A partition's timers are a sorted set, scored in milliseconds.
type Timer struct {
	Key string
	At  time.Time
}

// scoreOf rounds up, so that a timer never fires early.
func scoreOf(at time.Time) int64 { return max(at.Add(time.Millisecond-1).UnixMilli(), 1) }

func timerOf(member redis.Z) Timer {
	key, _ := member.Member.(string)
	return Timer{Key: key, At: time.UnixMilli(int64(member.Score))}
}

// FirstTimer is the reply to a queued read of a partition's earliest timer.
type FirstTimer struct{ reply *redis.ZSliceCmd }

// QueueFirstTimer adds a read of the earliest timer to a round trip.
func (s Storage) QueueFirstTimer(ctx context.Context, pipe redis.Pipeliner) FirstTimer {
	return FirstTimer{pipe.ZRangeWithScores(ctx, s.timersKey(), 0, 0)}
}

// Get gives the timer, once the round trip is made.
func (f FirstTimer) Get() (timer Timer, found bool) {
	members := f.reply.Val()
	if len(members) == 0 {
		return Timer{}, false
	}
	return timerOf(members[0]), true
}

// time is zero if there is no timer.
func (f FirstTimer) time() time.Time {
	timer, _ := f.Get()
	return timer.At
}

// DueTimers gives the keys of up to limit timers that are due by a time, earliest first.
func (s Storage) DueTimers(ctx context.Context, by time.Time, limit int64) ([]string, error) {
	keys, err := s.redis.ZRangeArgs(ctx, redis.ZRangeArgs{
		Key:     s.timersKey(),
		ByScore: true,
		Start:   "-inf",
		Stop:    strconv.FormatInt(by.UnixMilli(), 10),
		Count:   limit,
	}).Result()
	if err != nil {
		return nil, fmt.Errorf("read timers: %w", err)
	}
	return keys, nil
}

// Timers gives all the partition's timers.
func (s Storage) Timers(ctx context.Context) ([]Timer, error) {
	members, err := s.redis.ZRangeWithScores(ctx, s.timersKey(), 0, -1).Result()
	if err != nil {
		return nil, fmt.Errorf("read timers: %w", err)
	}
	timers := make([]Timer, len(members))
	for i, member := range members {
		timers[i] = timerOf(member)
	}
	return timers, nil
}

// HasTimer reports whether a timer is set for a key.
func (s Storage) HasTimer(ctx context.Context, key string) (bool, error) {
	err := s.redis.ZScore(ctx, s.timersKey(), key).Err()
	if errors.Is(err, redis.Nil) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("read a timer: %w", err)
	}
	return true, nil
}

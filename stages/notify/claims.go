package notify

import (
	"context"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"

	rules "github.com/pricetide/pricetide/stages/internal/rules/notify"
)

const (
	claimLife = 2 * rules.GiveUpAfter
	// cancelledMark tells the stage's claim from a courier's, which is empty.
	cancelledMark = "cancelled"
)

var errAlreadyTried = errors.New("an earlier process began this attempt")

func claimKey(id errandID) string { return fmt.Sprintf("pt:sending:%d:%d", id.message, id.attempt) }

// claim lets one process, once, pass the point of no return of an attempt that must not be repeated.
func (c *couriers) claim(task errand) error {
	first, err := c.p.Redis().SetNX(c.ctx, claimKey(task.id()), "", claimLife).Result()
	if err == nil && !first {
		return errAlreadyTried
	}
	return err
}

// claimCancelled claims the emails that are about to be cancelled, since their alerts may go out in other
// messages. One that a courier claimed first may have been sent, and is marked as in doubt.
func (s *sender) claimCancelled(ctx context.Context, turns []*turn) error {
	pipe := s.p.Redis().Pipeline()
	claims := map[*turn]*redis.StatusCmd{}
	for _, t := range turns {
		if t.mayBeEmail() && (!t.hasChannel() || t.review.Ends()) {
			key := claimKey(errandID{t.job.GetMessage().GetId(), t.job.GetAttempt()})
			claims[t] = pipe.SetArgs(ctx, key, cancelledMark, redis.SetArgs{Mode: "NX", Get: true, TTL: claimLife})
		}
	}
	if _, err := pipe.Exec(ctx); err != nil && !errors.Is(err, redis.Nil) {
		return fmt.Errorf("claim cancelled attempts: %w", err)
	}
	for t, claim := range claims {
		switch earlier, err := claim.Result(); {
		case errors.Is(err, redis.Nil):
		case err != nil:
			return fmt.Errorf("claim a cancelled attempt: %w", err)
		case earlier != cancelledMark:
			t.job.InDoubt = true
		}
	}
	return nil
}

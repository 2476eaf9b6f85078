package provider

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/config"
)

const (
	// remindAfter is how often admins are notified of a problem that lasts.
	remindAfter = 24 * time.Hour
	// notifyAgainAfter is how soon a problem may be handed over again if no admin was notified.
	notifyAgainAfter = time.Minute
)

// KeyProblem is a key that its provider refuses until an admin replaces it or renews its quota.
type KeyProblem struct {
	// ID is the same whenever this key has this problem. It does not reveal the key.
	ID       string
	Provider string
	// Reason is "bad_key" or "quota_spent".
	Reason string
	// Detail says which key it is and what to do, in words for people.
	Detail string
}

// Notifier passes problems with keys on to the admins.
type Notifier interface {
	// NotifyAdmins reports whether any admin was notified. If so, the same problem is not handed over again
	// for a day, by any process. If not, or after an error or a crash, it may be again after a minute.
	NotifyAdmins(ctx context.Context, problem KeyProblem) (notified bool, err error)
}

// notifyOncePerDay hands a problem with a key to the Notifier, unless that was done recently.
func (p *Pool) notifyOncePerDay(ctx context.Context, a *account, key config.Secret, problem *requestError) error {
	// The mark is short-lived until the admins have been notified, so that a crash cannot lose the notice.
	mark := a.stateKey(key) + ":told:" + string(problem.kind)
	isFirst, err := p.redis.SetNX(ctx, mark, 1, notifyAgainAfter).Result()
	if err != nil || !isFirst {
		return err
	}
	notified, err := p.notifier.NotifyAdmins(ctx, KeyProblem{
		ID:       mark,
		Provider: a.name,
		Reason:   string(problem.kind),
		Detail:   problem.text,
	})
	if err != nil || !notified {
		return err
	}
	return p.redis.Expire(ctx, mark, remindAfter).Err()
}

// describeForAdmin says which key is at fault, by its place in the list, and what to do.
func (a *account) describeForAdmin(key config.Secret, problem *requestError) string {
	which := fmt.Sprintf("Key %d in flights.%s.keys", slices.Index(a.keys, key)+1, a.name)
	if problem.kind == quotaSpent {
		const remedy = "Raise the plan, add a key, or wait for it to renew."
		return fmt.Sprintf("%s has spent its quota (%s). %s", which, problem.text, remedy)
	}
	return fmt.Sprintf("%s is refused (%s). Replace it.", which, problem.text)
}

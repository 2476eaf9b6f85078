package fetch

import (
	"sync/atomic"

	"github.com/pricetide/pricetide/internal/base/quota"
	"github.com/pricetide/pricetide/internal/view/schedule"
)

// One user gets half of each at most. A request that waits for its store costs little, so there are many.
const (
	maxStores        = 2048
	maxExtraRequests = 256
)

// slots bound the requests in flight. A store's first request has a pool of its
// own, so that slow stores cannot fill every slot with their further ones.
type slots struct {
	stores, extra *quota.Shares
	// crowded is set while some store with work has no slot.
	crowded atomic.Bool
}

func newSlots() *slots {
	return &slots{stores: quota.NewShares(maxStores), extra: quota.NewShares(maxExtraRequests)}
}

// acquireForAny takes a slot from the share of the first user who has room. No users stand for the zero User.
func acquireForAny(shares *quota.Shares, users []schedule.User) (release func(), ok bool) {
	if len(users) == 0 {
		users = []schedule.User{""}
	}
	for _, user := range users {
		if shares.TryAcquire(string(user), 1) {
			return func() { shares.Release(string(user), 1) }, true
		}
	}
	return nil, false
}

// accountOf names the user whose shares of memory a task draws on.
func accountOf(task schedule.Task) string {
	if len(task.Users) == 0 {
		return ""
	}
	return string(task.Users[0])
}

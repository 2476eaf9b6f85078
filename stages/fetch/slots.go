package fetch

import (
	"sync/atomic"

	"github.com/pricetide/pricetide/internal/base/quota"
	"github.com/pricetide/pricetide/internal/view/schedule"
)

// The sizes of the two pools of slots. One user gets at most half of each.
// They are large because a request that is waiting for a reply costs little.
const (
	maxStores        = 2048
	maxExtraRequests = 256
)

// slots bound the requests in flight. Each store's first request takes a slot from stores and any further
// request takes one from extra, so that a few slow stores cannot use up the slots of all the others.
type slots struct {
	stores, extra *quota.Shares
	// exhausted is set while some store with work has no slot.
	exhausted atomic.Bool
}

func newSlots() *slots {
	return &slots{stores: quota.NewShares(maxStores), extra: quota.NewShares(maxExtraRequests)}
}

// acquireForAny takes a slot from the share of the first user who has room.
// With no users, it takes from the share of the zero User.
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

// userOf returns the user whose share of memory a task draws on.
func userOf(task schedule.Task) string {
	if len(task.Users) == 0 {
		return ""
	}
	return string(task.Users[0])
}

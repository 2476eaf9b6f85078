package sim

import (
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/internal/rules/match"
	"github.com/pricetide/pricetide/stages/internal/rules/notify"
)

// accept puts an alert in its user's inbox.
func (t *tracker) accept(alert *schemas.Alert) {
	user := int(alert.GetUserId())
	_, superseded := notify.Accept(&t.inboxes[user], []*schemas.Alert{alert}, timeOf(t.now))
	t.userTimers.set(user, t.releaseAt(user))
	t.withdraw(superseded...)
}

func (t *tracker) releaseAt(user int) moment {
	at, _ := t.notify.ReleaseAt(&t.inboxes[user], notify.Preferences{Zone: t.world.zones[user]}, timeOf(t.now))
	return momentOf(at.UnixMilli())
}

// release sends a user what is still true.
func (t *tracker) release(user int) {
	if at := t.releaseAt(user); at > t.now {
		t.userTimers.set(user, at)
		return
	}
	inbox := &t.inboxes[user]
	review := t.notify.Review(inbox, t.factsOf, timeOf(t.now))
	for _, alert := range review.Check {
		id := int(alert.GetItem().GetId())
		t.items[id].lane.recheck(id, t.now)
		t.laneTimers.set(t.items[id].lane.index, t.now)
	}
	for _, alert := range review.Send {
		if alert.GetKind() == schemas.AlertKind_ALERT_KIND_PRICE_DROP {
			t.record.notices = append(t.record.notices, notice{
				watch: int(alert.GetWatchId()), product: int(alert.GetItem().GetId()), seenAt: momentOf(alert.GetObservedAtMs()), sentAt: t.now,
				price: alert.GetOffer().GetPrice().GetMinor(), mayBeError: alert.GetMayBeError(),
			})
		}
	}
	if len(review.Send) > 0 {
		notify.CountMessage(inbox, t.world.zones[user], timeOf(t.now))
		t.record.messages[user] = append(t.record.messages[user], t.now)
	}
	if !review.AgainAt.IsZero() {
		t.userTimers.set(user, momentOf(review.AgainAt.UnixMilli()))
	}
	for _, withdrawal := range review.Withdrawn {
		t.withdraw(withdrawal.Alert)
	}
}

func (t *tracker) factsOf(alert *schemas.Alert) notify.Facts {
	it := &t.items[alert.GetItem().GetId()]
	return notify.Facts{Watch: t.world.watchEvent(int(alert.GetWatchId())), Standing: &it.standing, Seen: &it.seen, StorePaused: it.lane.isPaused()}
}

func (t *tracker) withdraw(alerts ...*schemas.Alert) {
	for _, alert := range alerts {
		id := int(alert.GetWatchId())
		match.Withdraw(t.toldOf(id, alert.GetKind()), alert.GetId())
		t.decide(id, 0)
	}
}

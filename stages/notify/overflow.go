package notify

import (
	"context"
	"slices"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// pageSize is the most alerts that are stored in an inbox itself. Older alerts overflow into pages of this size,
// which are read only when the inbox is due, so that a new alert costs the same however many wait.
const pageSize = 64

func pageKey(u *userBatch, number uint32) string { return u.key() + ident.Pack(uint64(number)) }

// countWaiting counts the alerts of an inbox and of its pages. It includes the overflow alerts that were replaced.
func countWaiting(inbox *state.Inbox) int {
	return int(inbox.GetPages())*pageSize + len(inbox.GetPending())
}

// saveOverflow moves the oldest alerts of a large inbox into pages.
// It never empties an inbox, so an inbox with no alerts has no pages.
func saveOverflow(tx *pipeline.Tx, u *userBatch) {
	for len(u.inbox.GetPending()) > pageSize {
		page := &state.InboxPage{}
		for _, alert := range u.inbox.Pending[:pageSize] {
			overflowAlerts.Put(tx, watchKey(alert), alert)
			page.Keys = append(page.Keys, []byte(watchKey(alert)))
		}
		overflowPages.Put(tx, pageKey(u, u.inbox.GetPages()), page)
		u.inbox.Pending = u.inbox.Pending[pageSize:]
		u.inbox.Pages++
	}
}

// overflow holds the overflow alerts that a batch has loaded, by watchKey.
type overflow map[string]*schemas.Alert

// take removes an alert from the table and gives it. It gives nil if there is none.
func (o overflow) take(tx *pipeline.Tx, key string) *schemas.Alert {
	alert := o[key]
	if alert != nil {
		delete(o, key)
		overflowAlerts.Delete(tx, key)
	}
	return alert
}

// loadReplaceable loads the overflow alerts whose watches have a new alert in the batch.
func loadReplaceable(ctx context.Context, tx *pipeline.Tx, users []*userBatch) (overflow, error) {
	var keys []string
	for _, u := range users {
		if u.inbox.GetPages() > 0 {
			for _, alert := range u.alerts {
				keys = append(keys, watchKey(alert))
			}
		}
	}
	return overflowAlerts.Load(ctx, tx, keys)
}

// loadOverflow moves all of some users' overflow alerts back into their inboxes.
func loadOverflow(ctx context.Context, tx *pipeline.Tx, users []*userBatch) error {
	var pageKeys []string
	for _, u := range users {
		for number := range u.inbox.GetPages() {
			pageKeys = append(pageKeys, pageKey(u, number))
		}
	}
	pages, err := overflowPages.Load(ctx, tx, pageKeys)
	if err != nil {
		return err
	}
	var alertKeys []string
	for key, page := range pages {
		overflowPages.Delete(tx, key)
		for _, alertKey := range page.GetKeys() {
			alertKeys = append(alertKeys, string(alertKey))
		}
	}
	alerts, err := overflowAlerts.Load(ctx, tx, alertKeys)
	if err != nil {
		return err
	}

	for _, u := range users {
		var older []*schemas.Alert
		for number := range u.inbox.GetPages() {
			for _, key := range pages[pageKey(u, number)].GetKeys() {
				alert := overflow(alerts).take(tx, string(key))
				if alert != nil {
					older = append(older, alert)
				}
			}
		}
		u.inbox.Pending = slices.Concat(older, u.inbox.GetPending())
		u.inbox.Pages = 0
	}
	return nil
}

package notify

import (
	"context"
	"slices"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// pageSize is the most alerts that an inbox is stored with. Older ones are parked, and
// read only when its turn comes, so that a new alert costs the same however many wait.
const pageSize = 64

var (
	// parked is keyed by watch and kind, so that a newer alert finds the one that it replaces.
	parked = pipeline.Table[*schemas.Alert]{Stage: GatherName, Name: "parked"}
	// pages list an inbox's parked alerts. They are keyed by user and number, oldest first.
	pages = pipeline.Table[*state.InboxPage]{Stage: GatherName, Name: "pages"}
)

func (v *visit) pageKey(number uint32) string { return v.key + ident.Pack(uint64(number)) }

// waiting counts the alerts of an inbox and its pages, with those that were replaced there.
func (v *visit) waiting() int { return int(v.inbox.GetPages())*pageSize + len(v.inbox.GetPending()) }

// spill never empties an inbox, so one with no alerts has no pages.
func (v *visit) spill(tx *pipeline.Tx) {
	for inbox := v.inbox; len(inbox.GetPending()) > pageSize; inbox.Pages++ {
		page := &state.InboxPage{}
		for _, alert := range inbox.Pending[:pageSize] {
			parked.Put(tx, toldKeyOf(alert), alert)
			page.Keys = append(page.Keys, []byte(toldKeyOf(alert)))
		}
		pages.Put(tx, v.pageKey(inbox.GetPages()), page)
		inbox.Pending = inbox.Pending[pageSize:]
	}
}

// parking holds the parked alerts that a batch has loaded.
type parking map[string]*schemas.Alert

// take gives nil if nothing is parked there.
func (p parking) take(tx *pipeline.Tx, key string) *schemas.Alert {
	alert := p[key]
	if alert != nil {
		delete(p, key)
		parked.Delete(tx, key)
	}
	return alert
}

// loadReplaced gives the parked alerts whose watches have a new one.
func loadReplaced(ctx context.Context, tx *pipeline.Tx, visits []*visit) (parking, error) {
	var keys []string
	for _, v := range visits {
		if v.inbox.GetPages() > 0 {
			for _, alert := range v.arrived {
				keys = append(keys, toldKeyOf(alert))
			}
		}
	}
	return parked.Load(ctx, tx, keys)
}

// unspill takes parked alerts back into their inboxes.
func unspill(ctx context.Context, tx *pipeline.Tx, visits []*visit) error {
	var pageKeys, alertKeys []string
	for _, v := range visits {
		for number := range v.inbox.GetPages() {
			pageKeys = append(pageKeys, v.pageKey(number))
		}
	}
	listed, err := pages.Load(ctx, tx, pageKeys)
	if err != nil {
		return err
	}
	for pageKey, page := range listed {
		pages.Delete(tx, pageKey)
		for _, key := range page.GetKeys() {
			alertKeys = append(alertKeys, string(key))
		}
	}
	var lot parking
	if lot, err = parked.Load(ctx, tx, alertKeys); err != nil {
		return err
	}
	for _, v := range visits {
		var older []*schemas.Alert
		for number := range v.inbox.GetPages() {
			for _, key := range listed[v.pageKey(number)].GetKeys() {
				if alert := lot.take(tx, string(key)); alert != nil {
					older = append(older, alert)
				}
			}
		}
		v.inbox.Pending, v.inbox.Pages = slices.Concat(older, v.inbox.GetPending()), 0
	}
	return nil
}

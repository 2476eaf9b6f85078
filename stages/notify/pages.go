package notify

import (
	"context"

	"github.com/pricetide/pricetide/internal/ident"
	"github.com/pricetide/pricetide/internal/latest"
	rules "github.com/pricetide/pricetide/internal/rules/notify"
	"github.com/pricetide/pricetide/internal/state"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// pageSize is the most alerts that an inbox is stored with. Older ones lie in pages, which are
// read only when its turn comes, so that a new alert costs the same however many wait.
const pageSize = 64

// pages are keyed by user and number, oldest first. Each has only Pending.
var pages = pipeline.Table[*state.Inbox]{Stage: latest.Inboxes.Stage, Name: "pages"}

func (v *visit) pageKey(number uint32) string { return v.key + ident.Pack(uint64(number)) }

// waiting counts the alerts of an inbox and its pages.
func (v *visit) waiting() int { return int(v.inbox.GetPages())*pageSize + len(v.inbox.GetPending()) }

// spill never empties an inbox, so one with no alerts has no pages.
func (v *visit) spill(tx *pipeline.Tx) {
	for inbox := v.inbox; len(inbox.GetPending()) > pageSize; inbox.Pages++ {
		pages.Put(tx, v.pageKey(inbox.GetPages()), &state.Inbox{Pending: inbox.Pending[:pageSize]})
		inbox.Pending = inbox.Pending[pageSize:]
	}
}

// unspill takes pages back into their inboxes, and withdraws the alerts in them that newer ones have replaced.
func unspill(ctx context.Context, batch *pipeline.Batch[*schemas.Alert], visits []*visit) error {
	var keys []string
	for _, v := range visits {
		for number := range v.inbox.GetPages() {
			keys = append(keys, v.pageKey(number))
		}
	}
	stored, err := pages.Load(ctx, batch.Tx, keys)
	if err != nil {
		return err
	}
	for _, v := range visits {
		if v.inbox.GetPages() == 0 {
			continue
		}
		alerts := make([]*schemas.Alert, 0, v.waiting())
		for number := range v.inbox.GetPages() {
			alerts = append(alerts, stored[v.pageKey(number)].GetPending()...)
			pages.Delete(batch.Tx, v.pageKey(number))
		}
		alerts, v.inbox.Pending, v.inbox.Pages = append(alerts, v.inbox.GetPending()...), nil, 0
		_, superseded := rules.Merge(v.inbox, alerts)
		for _, alert := range superseded {
			withdraw(batch, alert, rules.ReasonSuperseded)
		}
	}
	return nil
}

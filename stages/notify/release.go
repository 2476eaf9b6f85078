package notify

import (
	"context"

	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/notify"
)

// maxRelease bounds a batch's alerts times their channels, since all its messages are saved as one Redis value.
const maxRelease = 50_000

// release reviews the inboxes that are due, and emits messages with the alerts that still hold.
func (g *gatherer) release(ctx context.Context, batch *alertBatch, due []*userBatch) error {
	if len(due) == 0 {
		return nil
	}
	fits := fitRelease(due)
	for _, u := range due[fits:] {
		batch.Tx.SetTimer(u.key(), batch.Now)
	}
	due = due[:fits]
	if err := loadOverflow(ctx, batch.Tx, due); err != nil {
		return err
	}
	var pending []*schemas.Alert
	for _, u := range due {
		u.inbox.Pending = rules.DropQueued(u.queued, u.inbox.GetPending())
		pending = append(pending, u.inbox.GetPending()...)
	}

	// Advice may take a moment, so the facts are read after it.
	g.adviser.advise(ctx, pending, batch.Now)
	factsOf, err := g.loadFacts(ctx, pending)
	if err != nil {
		return err
	}
	failures, err := readFailures(ctx, g.p, pending)
	if err != nil {
		return err
	}

	var toCheck []*schemas.Alert
	for _, u := range due {
		review := g.rules.Review(u.inbox, func(alert *schemas.Alert) rules.Facts {
			facts := factsOf(alert)
			isBackingOff := g.rules.IsBackingOff(u.inbox, failures[alert.GetId()], batch.Now)
			facts.Unreachable = isBackingOff || !u.HasChannelFor(facts.Watch)
			return facts
		}, batch.Now)
		g.applyReview(batch, u, review, factsOf)
		toCheck = append(toCheck, review.Check...)
	}
	return g.requestChecks(ctx, toCheck, batch.Now)
}

// fitRelease gives how many of the due inboxes one batch takes: at least one.
func fitRelease(due []*userBatch) (count int) {
	for size := 0; count < len(due) && size < maxRelease; count++ {
		size += countWaiting(due[count].inbox) * max(len(due[count].Channels), 1)
	}
	return count
}

// applyReview emits what the review of an inbox calls for, and sets the inbox's timer.
func (g *gatherer) applyReview(batch *alertBatch, u *userBatch, review rules.Review, factsOf rules.FactsFunc) {
	for _, withdrawal := range review.Withdrawn {
		emitWithdrawn(batch, withdrawal.Alert, withdrawal.Reason)
	}
	emitPending(batch, review.Check, rules.ReasonChecking)
	if len(review.Send) > 0 {
		emitOutput(batch.Tx, rules.ComposeDigest(review.Send, u.Recipient, factsOf, batch.Now))
		rules.CountMessage(u.inbox, g.zones.of(u.User), batch.Now)
	}
	outcomes, wakeAt := rules.KeepWaiting(u.inbox, review, u.Recipient, factsOf, batch.Now)
	emitOutcomes(batch.Tx, outcomes...)
	batch.Tx.SetTimer(u.key(), wakeAt)
}

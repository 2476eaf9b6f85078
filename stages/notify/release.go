package notify

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/notify"
)

const (
	// maxMessageBytes splits a digest of some thousand notifications, to fit a record.
	maxMessageBytes = 512 << 10
	// maxRelease bounds a batch's alerts times their channels, since all its messages are saved as one Redis value.
	maxRelease = 50_000
	// Alerts with no channel to go to are looked at again at a tenth of their age, within these.
	minChannelWait = time.Second
	maxChannelWait = time.Hour
	// channelWaitEach slows those looks where there are many alerts to look at.
	channelWaitEach = 10 * time.Millisecond
)

// release checks the due inboxes against how things stand now, and queues what is still true.
func (g *gate) release(ctx context.Context, batch *pipeline.Batch[*schemas.Alert], due []*visit) error {
	if len(due) == 0 {
		return nil
	}
	fits := fitRelease(due)
	for _, v := range due[fits:] {
		batch.Tx.SetTimer(v.key, batch.Now)
	}
	due = due[:fits]
	if err := unspill(ctx, batch.Tx, due); err != nil {
		return err
	}
	var pending []*schemas.Alert
	for _, v := range due {
		v.inbox.Pending = v.unqueued(v.inbox.GetPending())
		pending = append(pending, v.inbox.GetPending()...)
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
	for _, v := range due {
		review := g.rules.Review(v.inbox, func(alert *schemas.Alert) rules.Facts {
			facts := factsOf(alert)
			facts.Unreachable = !v.hasChannelFor(facts.Watch) || g.rules.IsBackingOff(v.inbox, failures[alert.GetId()], batch.Now)
			return facts
		}, batch.Now)
		for _, withdrawal := range review.Withdrawn {
			withdraw(batch, withdrawal.Alert, withdrawal.Reason)
		}
		for _, alert := range review.Check {
			emitOutcome(batch.Tx, alert, schemas.Disposition_DISPOSITION_PENDING, rules.ReasonChecking, batch.Now)
		}
		toCheck = append(toCheck, review.Check...)
		g.send(batch, v, review.Send, factsOf)
		keepWaiting(batch, v, review, factsOf)
	}
	return g.recheck(ctx, toCheck, batch.Now)
}

func (v *visit) hasChannelFor(watch *schemas.Watch) bool {
	return slices.ContainsFunc(v.Channels, func(to *schemas.Channel) bool { return rules.GoesTo(watch, to) })
}

// fitRelease gives how many of the inboxes one batch takes: at least one.
func fitRelease(due []*visit) (count int) {
	for size := 0; count < len(due) && size < maxRelease; count++ {
		size += due[count].waiting() * max(len(due[count].Channels), 1)
	}
	return count
}

// send makes one message for each of the user's channels that any of the alerts goes to.
func (g *gate) send(batch *pipeline.Batch[*schemas.Alert], v *visit, alerts []*schemas.Alert, factsOf func(*schemas.Alert) rules.Facts) {
	if len(alerts) == 0 {
		return
	}
	digests := make([][]*schemas.Alert, len(v.Channels))
	for _, alert := range alerts {
		facts := factsOf(alert)
		// A drop keeps its price: a lower one has its own alert coming, which would repeat this.
		if alert.GetKind() == schemas.AlertKind_ALERT_KIND_BACK_IN_STOCK {
			quote := facts.Standing.GetCurrent()
			alert.Offer, alert.PreviousPrice = quote.GetOffer(), quote.GetPreviousPrice()
		}
		sending := &schemas.Outcome{
			Alert: alert, Disposition: schemas.Disposition_DISPOSITION_SENDING, Reason: alert.GetReason(),
			AtMs: batch.Now.UnixMilli(), DigestAtMs: batch.Now.UnixMilli(),
		}
		for i, to := range v.Channels {
			if rules.GoesTo(facts.Watch, to) {
				digests[i] = append(digests[i], alert)
				sending.ChannelIds = append(sending.ChannelIds, to.GetId())
			}
		}
		emit(batch.Tx, sending)
	}
	rules.CountMessage(v.inbox, g.zones.of(v.User), batch.Now)
	for i, digest := range digests {
		queue(batch, v.Channels[i], digest)
	}
}

func sendUrgent(batch *pipeline.Batch[*schemas.Alert], v *visit) {
	notices := slices.DeleteFunc(v.urgent, func(notice *schemas.Alert) bool { return !rules.IsNew(v.inbox, notice) })
	for _, notice := range notices {
		if len(v.Channels) == 0 {
			emitOutcome(batch.Tx, notice, schemas.Disposition_DISPOSITION_FAILED, rules.ReasonNoChannel, batch.Now)
		} else {
			emitOutcome(batch.Tx, notice, schemas.Disposition_DISPOSITION_SENDING, notice.GetReason(), batch.Now)
		}
	}
	for _, to := range v.Channels {
		queue(batch, to, notices)
	}
}

func queue(batch *pipeline.Batch[*schemas.Alert], to *schemas.Channel, alerts []*schemas.Alert) {
	for len(alerts) > 0 {
		count, size := 0, 0
		for ; count < len(alerts) && size < maxMessageBytes; count++ {
			size += proto.Size(alerts[count])
		}
		emitMessages(batch.Tx, &schemas.Message{
			// An alert is in one message for each channel, so the first one names it.
			Id:     ident.Derive("message", ident.Pack(to.GetId(), alerts[0].GetId())),
			UserId: to.GetUserId(), ChannelId: to.GetId(), Alerts: alerts[:count], CreatedAtMs: batch.Now.UnixMilli(),
		})
		alerts = alerts[count:]
	}
}

// keepWaiting holds on to alerts until their checks are made, their watches have rested, or the user has a channel for them.
func keepWaiting(batch *pipeline.Batch[*schemas.Alert], v *visit, review rules.Review, factsOf func(*schemas.Alert) rules.Facts) {
	alerts, wait := review.Unreachable, inboxLife
	if v.User == nil {
		// These watches are about to be deleted too, or else the user is about to be restored.
		alerts = slices.DeleteFunc(alerts, func(alert *schemas.Alert) bool {
			return batch.Now.Sub(time.UnixMilli(alert.GetDecidedAtMs())) > inboxLife
		})
	}
	v.inbox.Pending = append(v.inbox.Pending, alerts...)
	if !review.AgainAt.IsZero() {
		wait = review.AgainAt.Sub(batch.Now)
	}
	least := max(minChannelWait, time.Duration(len(alerts))*channelWaitEach)
	for _, alert := range alerts {
		wait = min(wait, maxChannelWait, max(batch.Now.Sub(time.UnixMilli(alert.GetDecidedAtMs()))/10, least))
		if alert.GetDecidedAtMs() > v.inbox.GetUnreachableUntilMs() {
			reason := rules.ReasonNoChannel
			if v.hasChannelFor(factsOf(alert).Watch) {
				reason = rules.ReasonResting
			}
			emitOutcome(batch.Tx, alert, schemas.Disposition_DISPOSITION_PENDING, reason, batch.Now)
		}
	}
	for _, alert := range alerts {
		v.inbox.UnreachableUntilMs = max(v.inbox.GetUnreachableUntilMs(), alert.GetDecidedAtMs())
	}
	batch.Tx.SetTimer(v.key, batch.Now.Add(wait))
}

package notify

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/catalog"
	"github.com/pricetide/pricetide/internal/ident"
	"github.com/pricetide/pricetide/internal/latest"
	rules "github.com/pricetide/pricetide/internal/rules/notify"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

const (
	// maxMessageBytes splits a digest of some thousand notifications, to fit a record.
	maxMessageBytes = 512 << 10
	// Alerts with no channel to go to are looked at again at a tenth of their age, within these.
	minChannelWait = time.Second
	maxChannelWait = time.Hour
)

// release checks the due inboxes against how things stand now, and queues what is still true.
func (g *gate) release(ctx context.Context, batch *pipeline.Batch[*schemas.Alert], due []*visit) error {
	if len(due) == 0 {
		return nil
	}
	var pending []*schemas.Alert
	for _, v := range due {
		pending = append(pending, v.inbox.GetPending()...)
	}
	// Advice may take a moment, so the facts are read after it.
	g.adviser.advise(ctx, pending, batch.Now)
	factsOf, err := g.loadFacts(ctx, pending)
	if err != nil {
		return err
	}
	for _, v := range due {
		var unreachable []*schemas.Alert
		digests := make([][]*schemas.Alert, len(v.Channels))
		for _, alert := range v.inbox.GetPending() {
			facts := factsOf(alert)
			if reason := rules.WhyWithdraw(alert, facts, batch.Now); reason != "" {
				withdraw(batch, alert, reason)
				continue
			}
			// A drop keeps its price: a lower one has its own alert coming, which would repeat this.
			if alert.GetKind() == schemas.AlertKind_ALERT_KIND_BACK_IN_STOCK {
				quote := facts.Standing.GetCurrent()
				alert.Offer, alert.PreviousPrice = quote.GetOffer(), quote.GetPreviousPrice()
			}
			if addToDigests(digests, v.Channels, facts.Watch, alert) {
				emitOutcome(batch.Tx, alert, schemas.Disposition_DISPOSITION_SENDING, alert.GetReason(), batch.Now)
			} else {
				unreachable = append(unreachable, alert)
			}
		}
		if slices.ContainsFunc(digests, func(digest []*schemas.Alert) bool { return len(digest) > 0 }) {
			rules.CountMessage(v.inbox, g.zone(v.User), batch.Now)
		}
		for i, digest := range digests {
			queue(batch, v.Channels[i], digest)
		}
		keepWaiting(batch, v, unreachable)
	}
	return nil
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
	for _, channel := range v.Channels {
		queue(batch, channel, notices)
	}
}

func (g *gate) loadFacts(ctx context.Context, pending []*schemas.Alert) (func(*schemas.Alert) rules.Facts, error) {
	var (
		refs   []catalog.Ref
		items  []latest.Ref
		stores []string
	)
	for _, alert := range pending {
		refs, items, stores = append(refs, refOf(alert)), append(items, latest.RefOf(alert.GetItem())), append(stores, alert.GetItem().GetStore())
	}
	watches, err := g.catalog.WatchesByRef(ctx, refs)
	if err != nil {
		return nil, err
	}
	standings, err := latest.ReadStandings(ctx, g.p, items)
	if err != nil {
		return nil, err
	}
	paused, err := latest.PausedStores(ctx, g.p, stores)
	if err != nil {
		return nil, err
	}
	return func(alert *schemas.Alert) rules.Facts {
		return rules.Facts{Watch: watches[refOf(alert)], Standing: standings[latest.RefOf(alert.GetItem())], StorePaused: paused[alert.GetItem().GetStore()]}
	}, nil
}

// addToDigests reports whether any of the channels is one that the watch asks for.
func addToDigests(digests [][]*schemas.Alert, channels []*schemas.Channel, watch *schemas.Watch, alert *schemas.Alert) bool {
	added := false
	for i, channel := range channels {
		if len(watch.GetChannels()) == 0 || slices.Contains(watch.GetChannels(), channel.GetKind()) {
			digests[i], added = append(digests[i], alert), true
		}
	}
	return added
}

func queue(batch *pipeline.Batch[*schemas.Alert], to *schemas.Channel, alerts []*schemas.Alert) {
	for len(alerts) > 0 {
		count, size := 0, 0
		for ; count < len(alerts) && size < maxMessageBytes; count++ {
			size += proto.Size(alerts[count])
		}
		pipeline.Deliveries.Emit(batch.Tx, &schemas.DeliveryEvent{Event: &schemas.DeliveryEvent_Message{Message: &schemas.Message{
			// An alert is in one message for each channel, so the first one names it.
			Id:     ident.Derive("message", ident.Pack(to.GetId(), alerts[0].GetId())),
			UserId: to.GetUserId(), ChannelId: to.GetId(), Alerts: alerts[:count], CreatedAtMs: batch.Now.UnixMilli(),
		}}})
		alerts = alerts[count:]
	}
}

// keepWaiting holds on to alerts until the user adds a channel for them.
func keepWaiting(batch *pipeline.Batch[*schemas.Alert], v *visit, alerts []*schemas.Alert) {
	v.inbox.Pending = alerts
	wait := inboxLife
	for _, alert := range alerts {
		wait = min(wait, maxChannelWait, max(batch.Now.Sub(time.UnixMilli(alert.GetDecidedAtMs()))/10, minChannelWait))
		if alert.GetDecidedAtMs() > v.inbox.GetUnreachableUntilMs() {
			emitOutcome(batch.Tx, alert, schemas.Disposition_DISPOSITION_PENDING, rules.ReasonNoChannel, batch.Now)
		}
	}
	for _, alert := range alerts {
		v.inbox.UnreachableUntilMs = max(v.inbox.GetUnreachableUntilMs(), alert.GetDecidedAtMs())
	}
	batch.Tx.SetTimer(v.key, batch.Now.Add(wait))
}

package notify

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/notify"
)

const (
	// queuedPeriod exceeds the longest that limits hold an alert back. An id is kept for one to two periods.
	queuedPeriod = 3 * 24 * time.Hour
	// queuedTimerPrefix makes these timers' keys longer than those of jobs.
	queuedTimerPrefix = "queued/user/"
)

// queuedAlerts holds, by user, the sorted ids of the alerts that the deliveries topic lately had in messages.
//
// When Redis goes back in time, the gate reads old alerts again. It must neither put them in new messages
// nor withdraw them, which would have them told again under new ids. The send stage keeps the table,
// because it reads those messages again too.
var queuedAlerts = pipeline.Table[*state.QueuedAlerts]{Stage: SendName, Name: "queued"}

func queuedKeyOf(timer string) (key string, isQueued bool) {
	return strings.CutPrefix(timer, queuedTimerPrefix)
}

// rememberQueued notes the alerts of a batch's messages, and forgets those whose time is up.
func rememberQueued(ctx context.Context, batch *deliveryBatch) error {
	var keys []string
	expired, added := map[string]bool{}, map[string][]uint64{}
	for _, timer := range batch.Timers {
		if key, isQueued := queuedKeyOf(timer); isQueued {
			keys, expired[key] = append(keys, key), true
		}
	}
	for _, record := range batch.Records {
		for _, alert := range record.Event.GetMessage().GetAlerts() {
			key := ident.Pack(record.Event.GetMessage().GetUserId())
			if added[key] == nil && !expired[key] {
				keys = append(keys, key)
			}
			added[key] = append(added[key], alert.GetId())
		}
	}
	stored, err := queuedAlerts.Load(ctx, batch.Tx, keys)
	if err != nil {
		return err
	}
	for _, key := range keys {
		queued := stored[key]
		beginsPeriod := queued == nil || expired[key]
		if beginsPeriod {
			queued = &state.QueuedAlerts{EarlierAlertIds: queued.GetAlertIds(), LostDigestsAtMs: queued.GetLostDigestsAtMs()}
		}
		queued.AlertIds = append(queued.AlertIds, added[key]...)
		slices.Sort(queued.AlertIds)
		queued.AlertIds = slices.Compact(queued.AlertIds)
		if len(queued.GetAlertIds())+len(queued.GetEarlierAlertIds()) == 0 {
			queuedAlerts.Delete(batch.Tx, key)
			continue
		}
		queuedAlerts.Put(batch.Tx, key, queued)
		if beginsPeriod {
			batch.Tx.SetTimer(queuedTimerPrefix+key, batch.Now.Add(queuedPeriod))
		}
	}
	return nil
}

// rememberLost notes the digests that ended with these outcomes and reached nobody, for the gate to take off its counts.
func rememberLost(ctx context.Context, tx *pipeline.Tx, endings []*schemas.Outcome) error {
	keys := make([]string, len(endings))
	for i, outcome := range endings {
		keys[i] = ident.Pack(outcome.GetAlert().GetUserId())
	}
	stored, err := queuedAlerts.Load(ctx, tx, keys)
	if err != nil {
		return err
	}
	for i, key := range keys {
		queued := stored[key]
		if queued == nil { // A restore brings back no entries.
			queued = &state.QueuedAlerts{}
			stored[key] = queued
			tx.SetTimer(queuedTimerPrefix+key, time.UnixMilli(endings[i].GetAtMs()).Add(queuedPeriod))
		}
		oldest := max(len(queued.GetLostDigestsAtMs())+1-rules.MaxRefunds, 0)
		queued.LostDigestsAtMs = append(queued.LostDigestsAtMs[oldest:], endings[i].GetDigestAtMs())
		queuedAlerts.Put(tx, key, queued)
	}
	return nil
}

// loadQueued reads the users' entries, once the send stage has read all that earlier owners of the gate wrote.
func (g *gate) loadQueued(ctx context.Context, lease *pipeline.Lease, users []uint64) ([]*state.QueuedAlerts, error) {
	if err := lease.Await(ctx, queuedAlerts.Stage, pipeline.Deliveries.Name()); err != nil {
		return nil, err
	}
	lookups := make([]pipeline.Lookup, len(users))
	for i, id := range users {
		lookups[i] = pipeline.Lookup{Route: ident.Format(id), Key: ident.Pack(id)}
	}
	return queuedAlerts.Peek(ctx, g.p, lookups)
}

// unqueued removes the alerts that have been in a message.
func (v *visit) unqueued(alerts []*schemas.Alert) []*schemas.Alert {
	return slices.DeleteFunc(alerts, func(alert *schemas.Alert) bool {
		_, isRecent := slices.BinarySearch(v.queued.GetAlertIds(), alert.GetId())
		_, isEarlier := slices.BinarySearch(v.queued.GetEarlierAlertIds(), alert.GetId())
		return isRecent || isEarlier
	})
}

package notify

import (
	"context"
	"strings"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/notify"
)

// queuedTimerPrefix begins the key of the timer that ends a user's period in queuedAlerts.
// It is longer than the key of a job's timer, so the two cannot be confused.
const queuedTimerPrefix = "queued/user/"

// recordQueued adds the alerts of a batch's messages to queuedAlerts, and drops the ids whose time is up.
func recordQueued(ctx context.Context, batch *deliveryBatch) error {
	var keys []string
	periodEnded := map[string]bool{}
	for _, timer := range batch.Timers {
		if key, ok := strings.CutPrefix(timer, queuedTimerPrefix); ok {
			keys = append(keys, key)
			periodEnded[key] = true
		}
	}
	added := map[string][]uint64{}
	for _, record := range batch.Records {
		message := record.Event.GetMessage()
		for _, alert := range message.GetAlerts() {
			key := ident.Pack(message.GetUserId())
			if added[key] == nil && !periodEnded[key] {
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
		beginsPeriod := queued == nil || periodEnded[key]
		if beginsPeriod {
			queued = rules.NextQueuedPeriod(queued)
		}
		rules.AddQueued(queued, added[key])
		if len(queued.GetAlertIds())+len(queued.GetEarlierAlertIds()) == 0 {
			queuedAlerts.Delete(batch.Tx, key)
			continue
		}
		queuedAlerts.Put(batch.Tx, key, queued)
		if beginsPeriod {
			batch.Tx.SetTimer(queuedTimerPrefix+key, batch.Now.Add(rules.QueuedPeriod))
		}
	}
	return nil
}

// recordLostDigests notes the digests that reached nobody, given the last outcome of each,
// so that the gather stage can take them off their users' limits.
func recordLostDigests(ctx context.Context, tx *pipeline.Tx, lastOutcomes []*schemas.Outcome) error {
	keys := make([]string, len(lastOutcomes))
	for i, outcome := range lastOutcomes {
		keys[i] = ident.Pack(outcome.GetAlert().GetUserId())
	}
	stored, err := queuedAlerts.Load(ctx, tx, keys)
	if err != nil {
		return err
	}
	for i, key := range keys {
		outcome := lastOutcomes[i]
		if stored[key] == nil { // A restore leaves this table empty.
			stored[key] = &state.QueuedAlerts{}
			tx.SetTimer(queuedTimerPrefix+key, time.UnixMilli(outcome.GetAtMs()).Add(rules.QueuedPeriod))
		}
		rules.NoteLostDigest(stored[key], outcome.GetDigestAtMs())
		queuedAlerts.Put(tx, key, stored[key])
	}
	return nil
}

// readQueued gives the gather stage some users' queued alerts, in the users' order.
// It first waits until the send stage has read all the messages that earlier owners of the partition wrote.
func readQueued(
	ctx context.Context, p *pipeline.Pipeline, lease *pipeline.Lease, userIDs []uint64,
) ([]*state.QueuedAlerts, error) {
	if err := lease.Await(ctx, queuedAlerts.Stage, pipeline.Deliveries.Name()); err != nil {
		return nil, err
	}
	lookups := make([]pipeline.Lookup, len(userIDs))
	for i, id := range userIDs {
		lookups[i] = pipeline.Lookup{Route: ident.Format(id), Key: ident.Pack(id)}
	}
	return queuedAlerts.Peek(ctx, p, lookups)
}

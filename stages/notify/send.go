package notify

import (
	"cmp"
	"context"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/notify"
)

// Why a notification's delivery ended.
const (
	reasonDeliveryFailed  = "delivery_failed"
	reasonDeliveryInDoubt = "delivery_in_doubt"
	reasonChannelDeleted  = "channel_deleted"
	reasonChannelDisabled = "channel_disabled"
)

const (
	// handoverWait is how long a partition's new owner leaves to the last one's attempts, before it makes them again.
	handoverWait = stopGrace
	// deferWait is how soon a job that had to wait for a handover or a backlog is looked at again.
	deferWait = time.Second
)

// sender is the stage that sees each message through its attempts. It never waits for a
// receiver: couriers do, and report back through the stage's own input.
type sender struct {
	*reviewer
	couriers *couriers
}

type deliveryBatch = pipeline.Batch[*schemas.DeliveryEvent]

func (s *sender) handle(ctx context.Context, batch *deliveryBatch) error {
	if err := rememberQueued(ctx, batch); err != nil {
		return err
	}
	if err := followDigests(ctx, batch); err != nil {
		return err
	}
	keys, due := s.dueJobs(batch), map[string]bool{}
	for _, key := range keys {
		due[key] = true
	}
	for _, record := range batch.Records {
		if id := cmp.Or(record.Event.GetMessage().GetId(), record.Event.GetAttempt().GetMessageId()); id != 0 {
			keys = append(keys, ident.Pack(id))
		}
	}
	open, err := Jobs.Load(ctx, batch.Tx, keys)
	if err != nil {
		return err
	}
	for _, record := range batch.Records {
		switch event := record.Event.GetEvent().(type) {
		case *schemas.DeliveryEvent_Message:
			if key := ident.Pack(event.Message.GetId()); open[key] == nil {
				open[key], due[key] = rules.NewJob(event.Message), true
				Jobs.Put(batch.Tx, key, open[key])
			}
		case *schemas.DeliveryEvent_Attempt:
			batch.Tx.AfterSave(func() { s.couriers.forget(errandID{event.Attempt.GetMessageId(), event.Attempt.GetNumber()}) })
			if key := ident.Pack(event.Attempt.GetMessageId()); open[key] != nil && settle(batch, open, key, event.Attempt) {
				delete(due, key)
			}
		case *schemas.DeliveryEvent_Outcome:
		}
	}

	var ready []*state.Job
	for _, key := range keys {
		if due[key] && open[key] != nil {
			ready = append(ready, open[key])
			delete(due, key)
		}
	}
	return s.dispatch(ctx, batch, ready)
}

// dueJobs gives the jobs whose timers call for an attempt, and sets the other jobs' timers again.
func (s *sender) dueJobs(batch *deliveryBatch) (keys []string) {
	for _, key := range batch.Timers {
		if _, isQueued := queuedKeyOf(key); isQueued {
			continue
		}
		id := ident.Unpack(key, 0)
		switch held, has := s.couriers.holding(id); {
		case has:
			batch.Tx.SetTimer(key, rules.NextReviewAt(id, time.UnixMilli(held.createdAtMs), batch.Now))
		case batch.Lease.Age() < handoverWait:
			batch.Tx.SetTimer(key, batch.Now.Add(max(handoverWait-batch.Lease.Age(), deferWait)))
		default:
			keys = append(keys, key)
		}
	}
	return keys
}

// settle ends a job or sets its next attempt. It reports false for stale news of a failure.
func settle(batch *deliveryBatch, open map[string]*state.Job, key string, attempt *schemas.Attempt) bool {
	job := open[key]
	if attempt.GetResult() == schemas.Result_RESULT_CANCELLED {
		// Redis has gone back in time. The outcomes of the message follow on the topic.
		closeJob(batch.Tx, job)
		delete(open, key)
		return true
	}
	if attempt.GetNumber() != job.GetAttempt() && attempt.GetResult() != schemas.Result_RESULT_SENT {
		return false
	}
	disposition, reason := schemas.Disposition_DISPOSITION_FAILED, reasonDeliveryFailed
	switch attempt.GetResult() {
	case schemas.Result_RESULT_SENT:
		disposition, reason = schemas.Disposition_DISPOSITION_SENT, ""
	case schemas.Result_RESULT_UNKNOWN:
		disposition, reason = schemas.Disposition_DISPOSITION_UNKNOWN, reasonDeliveryInDoubt
	case schemas.Result_RESULT_RETRY:
		if at, ok := rules.RetryAt(job.GetMessage(), attempt); ok {
			rules.NextAttempt(job, attempt)
			Jobs.Put(batch.Tx, key, job)
			batch.Tx.SetTimer(key, at)
			return true
		}
	default:
	}
	finish(batch, job, disposition, reason)
	delete(open, key)
	return true
}

// finish ends a job with one outcome for all its alerts.
func finish(batch *deliveryBatch, job *state.Job, disposition schemas.Disposition, reason string) {
	for _, alert := range job.GetMessage().GetAlerts() {
		emitEnding(batch, job.GetMessage(), alert, disposition, cmp.Or(reason, alert.GetReason()))
	}
	closeJob(batch.Tx, job)
}

// emitEnding records what became of an alert at one message's channel.
func emitEnding(batch *deliveryBatch, message *schemas.Message, alert *schemas.Alert, disposition schemas.Disposition, reason string) {
	emit(batch.Tx, &schemas.Outcome{
		Alert: alert, Disposition: disposition, Reason: reason, AtMs: batch.Now.UnixMilli(),
		ChannelIds: []uint64{message.GetChannelId()}, DigestAtMs: message.GetCreatedAtMs(),
	})
}

func closeJob(tx *pipeline.Tx, job *state.Job) {
	key := ident.Pack(job.GetMessage().GetId())
	Jobs.Delete(tx, key)
	tx.StopTimer(key)
}

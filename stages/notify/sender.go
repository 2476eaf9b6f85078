package notify

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/catalog"
	"github.com/pricetide/pricetide/internal/channel"
	"github.com/pricetide/pricetide/internal/ident"
	"github.com/pricetide/pricetide/internal/latest"
	rules "github.com/pricetide/pricetide/internal/rules/notify"
	"github.com/pricetide/pricetide/internal/state"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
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
	catalog  *catalog.Catalog
	couriers *couriers
}

type deliveryBatch = pipeline.Batch[*schemas.DeliveryEvent]

func (s *sender) handle(ctx context.Context, batch *deliveryBatch) error {
	if err := rememberQueued(ctx, batch); err != nil {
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
	open, err := latest.Jobs.Load(ctx, batch.Tx, keys)
	if err != nil {
		return err
	}
	for _, record := range batch.Records {
		switch event := record.Event.GetEvent().(type) {
		case *schemas.DeliveryEvent_Message:
			if key := ident.Pack(event.Message.GetId()); open[key] == nil {
				open[key], due[key] = &state.Job{Message: event.Message, Attempt: 1}, true
				latest.Jobs.Put(batch.Tx, key, open[key])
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
			batch.Tx.SetTimer(key, rules.LookAgainAt(id, time.UnixMilli(held.createdAtMs), batch.Now))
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
			job.Attempt++
			latest.Jobs.Put(batch.Tx, key, job)
			batch.Tx.SetTimer(key, at)
			return true
		}
	case schemas.Result_RESULT_FAILED, schemas.Result_RESULT_UNSPECIFIED:
	}
	finish(batch, job, disposition, reason)
	delete(open, key)
	return true
}

func finish(batch *deliveryBatch, job *state.Job, disposition schemas.Disposition, reason string) {
	for _, alert := range job.GetMessage().GetAlerts() {
		emitOutcome(batch.Tx, alert, disposition, cmp.Or(reason, alert.GetReason()), batch.Now)
	}
	key := ident.Pack(job.GetMessage().GetId())
	latest.Jobs.Delete(batch.Tx, key)
	batch.Tx.StopTimer(key)
}

func (s *sender) dispatch(ctx context.Context, batch *deliveryBatch, ready []*state.Job) error {
	if len(ready) == 0 {
		return nil
	}
	if !batch.Lease.CaughtUp() {
		// If Redis has gone back in time, the rest of the backlog shows which of these were sent.
		for _, job := range ready {
			batch.Tx.SetTimer(ident.Pack(job.GetMessage().GetId()), batch.Now.Add(deferWait))
		}
		return nil
	}
	users := make([]uint64, len(ready))
	for i, job := range ready {
		users[i] = job.GetMessage().GetUserId()
	}
	recipients, err := s.catalog.Recipients(ctx, users)
	if err != nil {
		return err
	}
	for _, job := range ready {
		message := job.GetMessage()
		switch to := channelByID(recipients[message.GetUserId()], message.GetChannelId()); {
		case to == nil:
			finish(batch, job, schemas.Disposition_DISPOSITION_FAILED, reasonChannelDeleted)
		case isOff(to):
			finish(batch, job, schemas.Disposition_DISPOSITION_FAILED, reasonChannelDisabled)
		case job.GetInDoubt() && !channel.Repeatable(to.GetKind()):
			finish(batch, job, schemas.Disposition_DISPOSITION_UNKNOWN, reasonDeliveryInDoubt)
		default:
			batch.Tx.SetTimer(ident.Pack(message.GetId()), rules.LookAgainAt(message.GetId(), time.UnixMilli(message.GetCreatedAtMs()), batch.Now))
			task := errand{to: to, message: message, attempt: job.GetAttempt(), readAt: batch.Now, lease: batch.Lease}
			batch.Tx.AfterSave(func() { s.couriers.start(task) })
		}
	}
	return nil
}

// channelByID gives nil if the channel or its user was deleted.
func channelByID(of catalog.Recipient, id uint64) *schemas.Channel {
	if at := slices.IndexFunc(of.Channels, func(to *schemas.Channel) bool { return to.GetId() == id }); at >= 0 {
		return of.Channels[at]
	}
	return nil
}

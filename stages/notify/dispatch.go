package notify

import (
	"context"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/channel"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/notify"
)

// turn is a job whose attempt is due.
type turn struct {
	job *state.Job
	// recipient has only the user's working channels.
	recipient catalog.Recipient
	// to is nil if the job's channel or its user was deleted.
	to *schemas.Channel
	// review and detours are empty unless the job needed a review.
	review  rules.JobReview
	detours []*schemas.Message
}

func (t *turn) key() string { return ident.Pack(t.job.GetMessage().GetId()) }

func (t *turn) hasChannel() bool { return t.to != nil && !isOff(t.to) }

// mayBeEmail is true also for a deleted channel, whose kind is not known.
func (t *turn) mayBeEmail() bool { return t.to == nil || !channel.Repeatable(t.to.GetKind()) }

// isInDoubt reports whether the attempt may have been made, and must not be made twice.
func (t *turn) isInDoubt() bool { return t.job.GetInDoubt() && t.mayBeEmail() }

// dispatch starts, puts off or cancels the attempts that are due.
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
	turns, err := s.loadTurns(ctx, ready)
	if err != nil {
		return err
	}
	if err := s.reviewTurns(ctx, batch, turns); err != nil {
		return err
	}
	if err := s.claimCancelled(ctx, turns); err != nil {
		return err
	}
	for _, t := range turns {
		s.take(batch, t)
	}
	return nil
}

func (s *sender) loadTurns(ctx context.Context, ready []*state.Job) ([]*turn, error) {
	users := make([]uint64, len(ready))
	for i, job := range ready {
		users[i] = job.GetMessage().GetUserId()
	}
	recipients, err := s.catalog.Recipients(ctx, users)
	if err != nil {
		return nil, err
	}
	turns := make([]*turn, len(ready))
	for i, job := range ready {
		recipient := recipients[users[i]]
		to := channelByID(recipient, job.GetMessage().GetChannelId())
		recipient.Channels = slices.DeleteFunc(slices.Clone(recipient.Channels), isOff)
		turns[i] = &turn{job: job, recipient: recipient, to: to}
	}
	return turns, nil
}

func (s *sender) take(batch *deliveryBatch, t *turn) {
	job, message := t.job, t.job.GetMessage()
	switch {
	case t.isInDoubt():
		cancel(batch, t, "an earlier process may have sent this message")
		finish(batch, job, schemas.Disposition_DISPOSITION_UNKNOWN, reasonDeliveryInDoubt)
	case t.to == nil:
		cancel(batch, t, "the channel was deleted")
		finish(batch, job, schemas.Disposition_DISPOSITION_FAILED, reasonChannelDeleted)
	case isOff(t.to):
		cancel(batch, t, "the channel is disabled")
		finish(batch, job, schemas.Disposition_DISPOSITION_FAILED, reasonChannelDisabled)
	case t.review.Expired:
		cancel(batch, t, "the message is too old to be tried")
		finish(batch, job, schemas.Disposition_DISPOSITION_FAILED, reasonDeliveryFailed)
	case t.review.Ends():
		cancel(batch, t, "not all of the message is known to hold any longer")
		for _, withdrawal := range t.review.Withdrawn {
			emitEnding(batch, message, withdrawal.Alert, schemas.Disposition_DISPOSITION_WITHDRAWN, withdrawal.Reason)
		}
		emitMessages(batch.Tx, t.review.Rest...)
		closeJob(batch.Tx, job)
	case !t.review.AgainAt.IsZero():
		batch.Tx.SetTimer(t.key(), batch.Now.Add(min(t.review.AgainAt.Sub(batch.Now), settingsLag)))
	default:
		emitMessages(batch.Tx, t.detours...)
		batch.Tx.SetTimer(t.key(), rules.NextReviewAt(message.GetId(), time.UnixMilli(message.GetCreatedAtMs()), batch.Now))
		task := errand{to: t.to, message: message, attempt: job.GetAttempt(), readAt: batch.Now, lease: batch.Lease}
		batch.Tx.AfterSave(func() { s.couriers.start(task) })
	}
}

// cancel puts on the topic that a message has ended, so that neither a replay nor a restore takes it up again.
func cancel(batch *deliveryBatch, t *turn, cause string) {
	message := t.job.GetMessage()
	pipeline.Deliveries.Emit(batch.Tx, &schemas.DeliveryEvent{Event: &schemas.DeliveryEvent_Attempt{Attempt: &schemas.Attempt{
		MessageId: message.GetId(), UserId: message.GetUserId(), ChannelId: message.GetChannelId(), ChannelKind: t.to.GetKind(),
		Number: t.job.GetAttempt(), Result: schemas.Result_RESULT_CANCELLED, Cause: cause, AtMs: batch.Now.UnixMilli(),
	}}})
}

// channelByID gives nil if the channel or its user was deleted.
func channelByID(of catalog.Recipient, id uint64) *schemas.Channel {
	if at := slices.IndexFunc(of.Channels, func(to *schemas.Channel) bool { return to.GetId() == id }); at >= 0 {
		return of.Channels[at]
	}
	return nil
}

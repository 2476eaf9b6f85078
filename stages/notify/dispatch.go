package notify

import (
	"context"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/channel"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/notify"
)

// dueJob is a job whose attempt is due, with what has been loaded and decided for it.
type dueJob struct {
	rules.DueJob
	recipient rules.Recipient
	// fallbacks take the message's alerts to the user's other channels, if the attempt is made.
	fallbacks []*schemas.Message
}

// mayBeEmail reports whether the job's attempt must not be repeated. A deleted channel's kind is unknown, so it counts.
func (d *dueJob) mayBeEmail() bool {
	return d.Channel == nil || !channel.Repeatable(d.Channel.GetKind())
}

// dispatch starts, puts off or cancels the attempts that are due.
func (s *sender) dispatch(ctx context.Context, batch *deliveryBatch, jobs []*state.Job) error {
	if len(jobs) == 0 {
		return nil
	}
	if !batch.Lease.CaughtUp() {
		// If Redis has gone back in time, the rest of the backlog shows which of these jobs were already sent.
		for _, job := range jobs {
			batch.Tx.SetTimer(jobKey(job), batch.Now.Add(deferWait))
		}
		return nil
	}
	due, err := s.loadRecipients(ctx, jobs)
	if err != nil {
		return err
	}
	if err := s.reviewRetries(ctx, batch, due); err != nil {
		return err
	}
	if err := s.claimCancelled(ctx, due); err != nil {
		return err
	}
	for _, d := range due {
		s.dispatchJob(batch, d)
	}
	return nil
}

func (s *sender) loadRecipients(ctx context.Context, jobs []*state.Job) ([]*dueJob, error) {
	userIDs := make([]uint64, len(jobs))
	for i, job := range jobs {
		userIDs[i] = job.GetMessage().GetUserId()
	}
	recipients, err := s.catalog.Recipients(ctx, userIDs)
	if err != nil {
		return nil, err
	}
	due := make([]*dueJob, len(jobs))
	for i, job := range jobs {
		to := recipients[userIDs[i]]
		d := &dueJob{recipient: rules.NewRecipient(to.User, to.Channels)}
		d.Job = job
		d.Channel = findChannel(to.Channels, job.GetMessage().GetChannelId())
		d.InDoubt = job.GetInDoubt() && d.mayBeEmail()
		due[i] = d
	}
	return due, nil
}

func (s *sender) dispatchJob(batch *deliveryBatch, d *dueJob) {
	if cancellation := rules.Cancel(d.DueJob, batch.Now); cancellation != nil {
		pipeline.Deliveries.Emit(batch.Tx, attemptEvent(cancellation.Attempt))
		emitOutput(batch.Tx, cancellation.Output)
		closeJob(batch.Tx, d.Job)
		return
	}
	if !d.Review.GoesWhole() {
		batch.Tx.SetTimer(jobKey(d.Job), rules.WakeAt(d.Review.AgainAt, batch.Now))
		return
	}

	emitMessages(batch.Tx, d.fallbacks...)
	message := d.Job.GetMessage()
	createdAt := time.UnixMilli(message.GetCreatedAtMs())
	batch.Tx.SetTimer(jobKey(d.Job), rules.ReofferAt(message.GetId(), createdAt, batch.Now))
	t := task{
		to:      d.Channel,
		readAt:  batch.Now,
		message: message,
		attempt: d.Job.GetAttempt(),
		lease:   batch.Lease,
	}
	batch.Tx.AfterSave(func() { s.deliverer.submit(t) })
}

// findChannel gives nil if there is no channel of that id.
func findChannel(channels []*schemas.Channel, id uint64) *schemas.Channel {
	if at := slices.IndexFunc(channels, func(ch *schemas.Channel) bool { return ch.GetId() == id }); at >= 0 {
		return channels[at]
	}
	return nil
}

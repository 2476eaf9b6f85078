package notify

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/notify"
)

const (
	// handoverWait is how long a partition's new owner waits for the old owner's attempts, before it makes them again.
	handoverWait = stopGrace
	// deferWait is how soon a job that had to wait for a handover or a backlog is looked at again.
	deferWait = time.Second
)

// sender is the stage that takes each message through its attempts. It never waits for a receiver.
// The deliverer does that in the background, and reports back through the stage's own input.
type sender struct {
	*reviewer
	deliverer *deliverer
}

type deliveryBatch = pipeline.Batch[*schemas.DeliveryEvent]

// jobSet holds the jobs that a batch concerns, by jobKey.
type jobSet struct {
	// keys gives the order of the jobs, and may repeat a key.
	keys []string
	open map[string]*state.Job
	due  map[string]bool
}

func (s *sender) handle(ctx context.Context, batch *deliveryBatch) error {
	if err := recordQueued(ctx, batch); err != nil {
		return err
	}
	if err := followDigests(ctx, batch); err != nil {
		return err
	}
	jobs, err := loadJobs(ctx, batch, s.handleTimers(batch))
	if err != nil {
		return err
	}
	for _, record := range batch.Records {
		switch event := record.Event.GetEvent().(type) {
		case *schemas.DeliveryEvent_Message:
			jobs.add(batch, event.Message)
		case *schemas.DeliveryEvent_Attempt:
			id := attemptIDOf(event.Attempt)
			batch.Tx.AfterSave(func() { s.deliverer.forget(id) })
			jobs.settle(batch, event.Attempt)
		case *schemas.DeliveryEvent_Outcome:
		}
	}
	return s.dispatch(ctx, batch, jobs.takeDue())
}

// handleTimers gives the keys of the jobs whose timers call for an attempt, and sets the other jobs' timers again.
func (s *sender) handleTimers(batch *deliveryBatch) (dueKeys []string) {
	for _, key := range batch.Timers {
		if strings.HasPrefix(key, queuedTimerPrefix) {
			continue
		}
		messageID := ident.Unpack(key, 0)
		switch status, isActive := s.deliverer.status(messageID); {
		case isActive:
			batch.Tx.SetTimer(key, rules.ReofferAt(messageID, time.UnixMilli(status.createdAtMs), batch.Now))
		case batch.Lease.Age() < handoverWait:
			batch.Tx.SetTimer(key, batch.Now.Add(max(handoverWait-batch.Lease.Age(), deferWait)))
		default:
			dueKeys = append(dueKeys, key)
		}
	}
	return dueKeys
}

// loadJobs loads the jobs that are due by their timers, and those that the batch's records name.
func loadJobs(ctx context.Context, batch *deliveryBatch, dueKeys []string) (*jobSet, error) {
	jobs := &jobSet{keys: dueKeys, due: map[string]bool{}}
	for _, key := range dueKeys {
		jobs.due[key] = true
	}
	for _, record := range batch.Records {
		if id := cmp.Or(record.Event.GetMessage().GetId(), record.Event.GetAttempt().GetMessageId()); id != 0 {
			jobs.keys = append(jobs.keys, ident.Pack(id))
		}
	}
	var err error
	jobs.open, err = Jobs.Load(ctx, batch.Tx, jobs.keys)
	return jobs, err
}

// add opens a job for a message, unless it has one. A new job is due at once.
func (j *jobSet) add(batch *deliveryBatch, message *schemas.Message) {
	key := ident.Pack(message.GetId())
	if j.open[key] != nil {
		return
	}
	j.open[key] = rules.NewJob(message)
	j.due[key] = true
	Jobs.Put(batch.Tx, key, j.open[key])
}

// settle closes the job of an attempt, or sets the timer for its retry.
func (j *jobSet) settle(batch *deliveryBatch, attempt *schemas.Attempt) {
	key := ident.Pack(attempt.GetMessageId())
	job := j.open[key]
	if job == nil {
		return
	}
	settlement := rules.Settle(job, attempt, batch.Now)
	switch settlement.Step {
	case rules.Ignore:
	case rules.Retry:
		Jobs.Put(batch.Tx, key, job)
		batch.Tx.SetTimer(key, settlement.RetryAt)
		delete(j.due, key)
	case rules.Close:
		emitOutcomes(batch.Tx, settlement.Outcomes...)
		closeJob(batch.Tx, job)
		delete(j.open, key)
		delete(j.due, key)
	}
}

// takeDue gives each job that is still due once, in order.
func (j *jobSet) takeDue() (due []*state.Job) {
	for _, key := range j.keys {
		if j.due[key] && j.open[key] != nil {
			due = append(due, j.open[key])
			delete(j.due, key)
		}
	}
	return due
}

func closeJob(tx *pipeline.Tx, job *state.Job) {
	Jobs.Delete(tx, jobKey(job))
	tx.StopTimer(jobKey(job))
}

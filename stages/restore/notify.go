package restore

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	notifyrules "github.com/pricetide/pricetide/stages/internal/rules/notify"
	"github.com/pricetide/pricetide/stages/notify"
)

const (
	// deliveriesLife is within the retention of the deliveries topic. An older alert with no trace there was sent.
	deliveriesLife = 29 * 24 * time.Hour
	// limitsLife is longer than a message can count against its user's limits.
	limitsLife = 48 * time.Hour
)

// restoreInboxes puts the alerts that were still waiting back into their inboxes,
// and counts each user's recent messages against their limits.
func (r *restorer) restoreInboxes(ctx context.Context, alerts []*ledgerAlert, sentAtMs map[uint64][]int64) error {
	inboxes := map[uint64]*state.Inbox{}
	for user, waiting := range r.waitingByUser(alerts) {
		firstAt := time.UnixMilli(waiting[0].GetDecidedAtMs())
		accepted, superseded := notifyrules.Accept(findOrAdd(inboxes, user), waiting, firstAt)
		r.report.Pending += len(accepted) - len(superseded)
	}
	if err := r.countMessages(ctx, inboxes, r.recentDigests(sentAtMs)); err != nil {
		return err
	}
	save := func(txFor func(string) *pipeline.Tx) {
		for user, inbox := range inboxes {
			wakeAt := r.now
			if len(inbox.GetPending()) == 0 {
				wakeAt = r.now.Add(limitsLife) // An empty inbox is deleted when its timer runs out.
			}
			tx := txFor(ident.Format(user))
			notify.Inboxes.Put(tx, ident.Pack(user), inbox)
			tx.SetTimer(ident.Pack(user), wakeAt)
		}
	}
	return pipeline.Alerts.Restore(ctx, r.p, notify.GatherName, pipeline.AtEnd(), save)
}

// waitingByUser gives the alerts that were neither withdrawn nor put into a message.
func (r *restorer) waitingByUser(alerts []*ledgerAlert) map[uint64][]*schemas.Alert {
	waiting := map[uint64][]*schemas.Alert{}
	for _, a := range alerts {
		age := r.now.Sub(time.UnixMilli(a.alert.GetDecidedAtMs()))
		if !a.withdrawn && !a.inMessage && age < deliveriesLife {
			waiting[a.alert.GetUserId()] = append(waiting[a.alert.GetUserId()], a.alert)
		}
	}
	return waiting
}

// recentDigests gives the times of each user's digests in order, for the users who had one within limitsLife.
func (r *restorer) recentDigests(sentAtMs map[uint64][]int64) map[uint64][]int64 {
	recent := map[uint64][]int64{}
	for user, times := range sentAtMs {
		// The messages of one digest share their time, and a later message may belong to an earlier digest.
		slices.Sort(times)
		if len(times) > 0 && r.now.Sub(time.UnixMilli(times[len(times)-1])) <= limitsLife {
			recent[user] = slices.Compact(times)
		}
	}
	return recent
}

func (r *restorer) countMessages(ctx context.Context, inboxes map[uint64]*state.Inbox, atMs map[uint64][]int64) error {
	for users := range slices.Chunk(slices.Collect(maps.Keys(atMs)), catalog.MaxPage) {
		recipients, err := r.catalog.Recipients(ctx, users)
		if err != nil {
			return err
		}
		for user, recipient := range recipients {
			zone, err := time.LoadLocation(recipient.User.GetTimeZone())
			if err != nil {
				return err
			}
			for _, ms := range atMs[user] {
				notifyrules.CountMessage(findOrAdd(inboxes, user), zone, time.UnixMilli(ms))
			}
		}
	}
	return nil
}

// restoreJobs gives the send stage its open messages and their digests. Each message is taken to have been
// under way, so an email among them ends in doubt and is not sent twice.
func (r *restorer) restoreJobs(ctx context.Context, l *ledger) error {
	// A message that is too old is left out, unless its digest needs its end to show that an alert reached nobody.
	maps.DeleteFunc(l.open, func(_ uint64, job *state.Job) bool {
		return notifyrules.IsExpired(job, r.now) && l.digests[notifyrules.MessageDigestKey(job.GetMessage())] == nil
	})
	r.report.Messages = len(l.open)
	save := func(txFor func(string) *pipeline.Tx) {
		for key, digest := range l.digests {
			notify.Digests.Put(txFor(ident.Format(notifyrules.DigestUser(key))), key, digest)
		}
		// A message that ended without its outcomes gets its job back, and its last attempt again to settle that job.
		for id, ended := range l.endings() {
			tx := txFor(ident.Format(ended.message.GetUserId()))
			notify.Jobs.Put(tx, ident.Pack(id), &state.Job{Message: ended.message, Attempt: ended.attempt.GetNumber()})
			again := &schemas.DeliveryEvent_Attempt{Attempt: ended.attempt}
			pipeline.Deliveries.Emit(tx, &schemas.DeliveryEvent{Event: again})
		}
		for id, job := range l.open {
			job.InDoubt = true
			tx := txFor(ident.Format(job.GetMessage().GetUserId()))
			notify.Jobs.Put(tx, ident.Pack(id), job)
			tx.SetTimer(ident.Pack(id), r.now)
		}
	}
	return pipeline.Deliveries.Restore(ctx, r.p, notify.SendName, pipeline.AtEnd(), save)
}

package restore

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	matchrules "github.com/pricetide/pricetide/stages/internal/rules/match"
	notifyrules "github.com/pricetide/pricetide/stages/internal/rules/notify"
	"github.com/pricetide/pricetide/stages/notify"
)

// recordLife is within the retention of the deliveries topic. An older alert with no trace there was sent.
const recordLife = 29 * 24 * time.Hour

type toldRef struct {
	watch uint64
	kind  schemas.AlertKind
}

// fate is an alert with what became of it.
type fate struct {
	alert                *schemas.Alert
	withdrawn, inMessage bool
}

// ledger is what the alerts and deliveries topics say together.
type ledger struct {
	fates map[uint64]*fate
	// open holds the messages with no last word, and closed the ids of those that had one.
	open   map[uint64]*state.Job
	closed map[uint64]bool
	// unsettled holds, by alert id, the closed messages whose outcomes the sender has yet to write.
	unsettled map[uint64][]ending
	// digests holds those that have alerts which are yet to reach a channel.
	digests map[string]*state.Digest
	// sentAtMs holds the times of each user's messages, less those of the digests that reached nobody.
	sentAtMs map[uint64][]int64
}

func newLedger() *ledger {
	return &ledger{
		fates: map[uint64]*fate{}, open: map[uint64]*state.Job{}, closed: map[uint64]bool{},
		unsettled: map[uint64][]ending{}, digests: map[string]*state.Digest{}, sentAtMs: map[uint64][]int64{},
	}
}

func (l *ledger) record(event *schemas.DeliveryEvent) {
	switch message, attempt, outcome := event.GetMessage(), event.GetAttempt(), event.GetOutcome(); {
	case message != nil:
		for _, alert := range message.GetAlerts() {
			known := entry(l.fates, alert.GetId())
			known.alert, known.inMessage = alert, true
		}
		if !l.closed[message.GetId()] {
			l.open[message.GetId()] = notifyrules.NewJob(message)
		}
		notifyrules.RecordMessage(l.digests[notifyrules.DigestKey(message.GetUserId(), message.GetCreatedAtMs())], message)
		if message.GetAlerts()[0].GetWatchId() != 0 {
			l.sentAtMs[message.GetUserId()] = append(l.sentAtMs[message.GetUserId()], message.GetCreatedAtMs())
		}
	case attempt.GetResult() == schemas.Result_RESULT_RETRY:
		if job := l.open[attempt.GetMessageId()]; job != nil {
			notifyrules.NextAttempt(job, attempt)
		}
	case attempt != nil:
		l.close(attempt)
	case outcome.GetDisposition() == schemas.Disposition_DISPOSITION_WITHDRAWN && len(outcome.GetChannelIds()) == 0:
		known := entry(l.fates, outcome.GetAlert().GetId())
		known.alert, known.withdrawn = outcome.GetAlert(), true
	case outcome != nil:
		l.settle(outcome)
		l.follow(outcome)
	}
}

// follow counts an alert that reached no channel as withdrawn, as the send stage does.
func (l *ledger) follow(outcome *schemas.Outcome) {
	key, alert := notifyrules.DigestKeyOf(outcome), outcome.GetAlert()
	if key == "" || (l.digests[key] == nil && outcome.GetDisposition() != schemas.Disposition_DISPOSITION_SENDING) {
		return
	}
	digest := entry(l.digests, key)
	if notifyrules.RecordOutcome(digest, outcome) == notifyrules.Lost {
		known := entry(l.fates, alert.GetId())
		known.alert, known.withdrawn = alert, true
	}
	if len(digest.GetUnreached()) > 0 {
		return
	}
	delete(l.digests, key)
	if user := alert.GetUserId(); !digest.GetReached() {
		l.sentAtMs[user] = slices.DeleteFunc(l.sentAtMs[user], func(atMs int64) bool { return atMs == outcome.GetDigestAtMs() })
	}
}

func (r *restorer) readLedger(ctx context.Context) (*ledger, error) {
	l := newLedger()
	err := pipeline.Deliveries.Replay(ctx, r.p, pipeline.AtEnd(), func(records []pipeline.Record[*schemas.DeliveryEvent]) error {
		for _, record := range records {
			l.record(record.Event)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return l, pipeline.Alerts.Replay(ctx, r.p, pipeline.AtEnd(), func(records []pipeline.Record[*schemas.Alert]) error {
		for _, record := range records {
			entry(l.fates, record.Event.GetId()).alert = record.Event
		}
		return nil
	})
}

func (r *restorer) alerts(ctx context.Context) error {
	l, err := r.readLedger(ctx)
	if err != nil {
		return err
	}
	tolds, waiting := map[toldRef]*state.AlertLog{}, map[uint64][]*schemas.Alert{}
	for _, known := range slices.SortedFunc(maps.Values(l.fates), func(a, b *fate) int { return cmp.Compare(a.alert.GetDecidedAtMs(), b.alert.GetDecidedAtMs()) }) {
		alert := known.alert
		if r.watched[alert.GetWatchId()] == 0 {
			continue
		}
		matchrules.RestoreAlert(entry(tolds, toldRef{alert.GetWatchId(), alert.GetKind()}), alert, known.withdrawn)
		if !known.withdrawn && !known.inMessage && r.now.Sub(time.UnixMilli(alert.GetDecidedAtMs())) < recordLife {
			waiting[alert.GetUserId()] = append(waiting[alert.GetUserId()], alert)
		}
	}
	inboxes := map[uint64]*state.Inbox{}
	for user, alerts := range waiting {
		accepted, superseded := notifyrules.Accept(entry(inboxes, user), alerts, time.UnixMilli(alerts[0].GetDecidedAtMs()))
		r.Pending += len(accepted) - len(superseded)
	}
	if err := r.match(ctx, tolds); err != nil {
		return err
	}
	if err := r.inboxes(ctx, inboxes, l.sentAtMs); err != nil {
		return err
	}
	return r.jobs(ctx, l)
}

// inboxes also counts the messages of the last two days against each user's limits.
func (r *restorer) inboxes(ctx context.Context, inboxes map[uint64]*state.Inbox, sentAtMs map[uint64][]int64) error {
	maps.DeleteFunc(sentAtMs, func(_ uint64, times []int64) bool {
		slices.Sort(times) // A later message may belong to an earlier digest.
		return len(times) == 0 || r.now.Sub(time.UnixMilli(times[len(times)-1])) > 48*time.Hour
	})
	for users := range slices.Chunk(slices.Collect(maps.Keys(sentAtMs)), catalog.MaxPage) {
		recipients, err := catalog.New(r.p.Redis()).Recipients(ctx, users)
		if err != nil {
			return err
		}
		for id, recipient := range recipients {
			zone, err := time.LoadLocation(recipient.User.GetTimeZone())
			if err != nil {
				return err
			}
			// The messages of one digest, to several channels, share their time.
			for _, atMs := range slices.Compact(sentAtMs[id]) {
				notifyrules.CountMessage(entry(inboxes, id), zone, time.UnixMilli(atMs))
			}
		}
	}
	return pipeline.Alerts.Restore(ctx, r.p, notify.GatherName, pipeline.AtEnd(), func(txFor func(string) *pipeline.Tx) {
		for id, inbox := range inboxes {
			tx, wakeAt := txFor(ident.Format(id)), r.now
			if len(inbox.GetPending()) == 0 {
				wakeAt = r.now.Add(48 * time.Hour) // An empty inbox is deleted when its timer runs out.
			}
			notify.Inboxes.Put(tx, ident.Pack(id), inbox)
			tx.SetTimer(ident.Pack(id), wakeAt)
		}
	})
}

// jobs takes every open message to have been under way, so an email among them ends in doubt and is not sent twice.
// The sender also gets back the messages that had ended unknown to it, and then their last attempts once more.
func (r *restorer) jobs(ctx context.Context, l *ledger) error {
	// A message that is too old is left out, unless its end has yet to show that an alert reached nobody.
	maps.DeleteFunc(l.open, func(_ uint64, job *state.Job) bool {
		userID, atMs := job.GetMessage().GetUserId(), job.GetMessage().GetCreatedAtMs()
		return r.now.Sub(time.UnixMilli(atMs)) > notifyrules.GiveUpAfter && l.digests[notifyrules.DigestKey(userID, atMs)] == nil
	})
	r.Messages = len(l.open)
	return pipeline.Deliveries.Restore(ctx, r.p, notify.SendName, pipeline.AtEnd(), func(txFor func(string) *pipeline.Tx) {
		for key, digest := range l.digests {
			notify.Digests.Put(txFor(ident.Format(ident.Unpack(key, 0))), key, digest)
		}
		for id, ended := range l.endings() {
			tx := txFor(ident.Format(ended.message.GetUserId()))
			notify.Jobs.Put(tx, ident.Pack(id), &state.Job{Message: ended.message, Attempt: ended.attempt.GetNumber()})
			again := &schemas.DeliveryEvent_Attempt{Attempt: ended.attempt}
			pipeline.Deliveries.Emit(tx, &schemas.DeliveryEvent{Event: again})
		}
		for id, job := range l.open {
			tx := txFor(ident.Format(job.GetMessage().GetUserId()))
			job.InDoubt = true
			notify.Jobs.Put(tx, ident.Pack(id), job)
			tx.SetTimer(ident.Pack(id), r.now)
		}
	})
}

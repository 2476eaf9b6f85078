package notify

import (
	"context"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/notify"
)

const (
	// inboxLife is how long an empty inbox is kept, for its counts and to know repeats.
	inboxLife = 7 * 24 * time.Hour
	// settingsLag is how often a long wait is looked at, as the user may change the settings that cause it.
	settingsLag = 15 * time.Minute
	// maxMorningWait exceeds any wait for the next morning.
	maxMorningWait = 36 * time.Hour
)

// gate is the stage that turns alerts into messages.
type gate struct {
	*reviewer
	adviser *adviser
}

// visit is one user's part of a batch.
type visit struct {
	catalog.Recipient
	key     string
	inbox   *state.Inbox
	arrived []*schemas.Alert
	// urgent are notices for an admin, which no limit holds back.
	urgent []*schemas.Alert
	queued *state.QueuedAlerts
}

func (g *gate) handle(ctx context.Context, batch *pipeline.Batch[*schemas.Alert]) error {
	visits, err := g.loadVisits(ctx, batch)
	if err != nil {
		return err
	}
	replaced, err := loadReplaced(ctx, batch.Tx, visits)
	if err != nil {
		return err
	}
	var due []*visit
	for _, v := range visits {
		if len(v.arrived) == 0 && len(v.urgent) == 0 && len(v.inbox.GetPending()) == 0 {
			Inboxes.Delete(batch.Tx, v.key)
			continue
		}
		Inboxes.Put(batch.Tx, v.key, v.inbox)
		v.urgent = v.unqueued(v.urgent)
		sendUrgent(batch, v)
		accepted, superseded := rules.Accept(v.inbox, v.unqueued(v.arrived), batch.Now)
		for _, alert := range accepted {
			if older := replaced.take(batch.Tx, toldKeyOf(alert)); older != nil && older.GetId() != alert.GetId() {
				superseded = append(superseded, older)
			}
		}
		for _, alert := range v.unqueued(superseded) {
			withdraw(batch, alert, rules.ReasonSuperseded)
		}
		if len(v.inbox.GetPending()) == 0 {
			batch.Tx.SetTimer(v.key, batch.Now.Add(inboxLife))
			continue
		}
		at, reason := g.rules.ReleaseAt(v.inbox, g.habitsOf(v.User), batch.Now)
		if !at.After(batch.Now) || v.User == nil {
			due = append(due, v)
			continue
		}
		batch.Tx.SetTimer(v.key, batch.Now.Add(min(at.Sub(batch.Now), settingsLag)))
		for _, alert := range accepted {
			emitOutcome(batch.Tx, alert, schemas.Disposition_DISPOSITION_PENDING, reason, batch.Now)
		}
	}
	if err := g.release(ctx, batch, due); err != nil {
		return err
	}
	for _, v := range visits {
		v.spill(batch.Tx)
		if v.User == nil && len(v.inbox.GetPending()) == 0 {
			Inboxes.Delete(batch.Tx, v.key)
			batch.Tx.StopTimer(v.key)
		}
	}
	return nil
}

// pullBack brings to the present the times that a clock which has since stepped back left in the future.
func pullBack(inbox *state.Inbox, now time.Time) {
	past := []*int64{&inbox.GatheringSinceMs, &inbox.LastMessageAtMs, &inbox.CheckingSinceMs, &inbox.ChannelsChangedAtMs}
	for _, atMs := range past {
		*atMs = min(*atMs, now.UnixMilli())
	}
	if inbox.GetNotBeforeMs() > now.Add(maxMorningWait).UnixMilli() {
		inbox.NotBeforeMs = 0
	}
}

func (g *gate) loadVisits(ctx context.Context, batch *pipeline.Batch[*schemas.Alert]) ([]*visit, error) {
	var (
		visits []*visit
		keys   []string
		ids    []uint64
		byUser = map[uint64]*visit{}
	)
	visitOf := func(id uint64) *visit {
		if byUser[id] == nil {
			byUser[id] = &visit{key: ident.Pack(id)}
			visits, keys, ids = append(visits, byUser[id]), append(keys, byUser[id].key), append(ids, id)
		}
		return byUser[id]
	}
	for _, record := range batch.Records {
		if v := visitOf(record.Event.GetUserId()); record.Event.GetWatchId() == 0 {
			v.urgent = append(v.urgent, record.Event)
		} else {
			v.arrived = append(v.arrived, record.Event)
		}
	}
	for _, key := range batch.Timers {
		visitOf(ident.Unpack(key, 0))
	}

	stored, err := Inboxes.Load(ctx, batch.Tx, keys)
	if err != nil {
		return nil, err
	}
	recipients, err := g.catalog.Recipients(ctx, ids)
	if err != nil {
		return nil, err
	}
	queued, err := g.loadQueued(ctx, batch.Lease, ids)
	if err != nil {
		return nil, err
	}
	for i, v := range visits {
		v.queued = queued[i]
		v.User, v.Channels = recipients[ids[i]].User, slices.DeleteFunc(recipients[ids[i]].Channels, isOff)
		if v.inbox = stored[v.key]; v.inbox == nil {
			v.inbox = &state.Inbox{}
		}
		rules.Refund(v.inbox, v.queued.GetLostDigestsAtMs())
		rules.NoteChannels(v.inbox, v.Channels, batch.Now)
		pullBack(v.inbox, batch.Now)
	}
	return visits, nil
}

func isOff(to *schemas.Channel) bool { return to.GetUnconfirmed() || to.GetDisabledReason() != "" }

func withdraw(batch *pipeline.Batch[*schemas.Alert], alert *schemas.Alert, reason string) {
	emitOutcome(batch.Tx, alert, schemas.Disposition_DISPOSITION_WITHDRAWN, reason, batch.Now)
	rematch(batch.Tx, alert)
}

package notify

import (
	"context"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/notify"
)

// gatherer is the stage that turns alerts into messages.
type gatherer struct {
	*reviewer
	adviser *adviser
}

type alertBatch = pipeline.Batch[*schemas.Alert]

// userBatch is one user's part of a batch, with the state that was loaded for it.
type userBatch struct {
	rules.Recipient
	id uint64
	// alerts and notices are what arrived in the batch. Both are empty if only the inbox's timer ran out.
	alerts, notices []*schemas.Alert
	inbox           *state.Inbox
	queued          *state.QueuedAlerts
}

// key is that of the user's inbox and of its timer.
func (u *userBatch) key() string { return ident.Pack(u.id) }

func (g *gatherer) handle(ctx context.Context, batch *alertBatch) error {
	users := splitByUser(batch)
	if err := g.loadUsers(ctx, batch, users); err != nil {
		return err
	}
	replaceable, err := loadReplaceable(ctx, batch.Tx, users)
	if err != nil {
		return err
	}

	var due []*userBatch
	for _, u := range users {
		if len(u.alerts) == 0 && len(u.notices) == 0 && len(u.inbox.GetPending()) == 0 {
			Inboxes.Delete(batch.Tx, u.key()) // The timer of an empty inbox has run out.
			continue
		}
		Inboxes.Put(batch.Tx, u.key(), u.inbox)
		notices := rules.DropQueued(u.queued, u.notices)
		emitOutput(batch.Tx, rules.ComposeNotices(u.inbox, notices, u.Recipient, batch.Now))
		accepted := acceptAlerts(batch, u, replaceable)
		if isDue := g.scheduleInbox(batch, u, accepted); isDue {
			due = append(due, u)
		}
	}
	if err := g.release(ctx, batch, due); err != nil {
		return err
	}

	for _, u := range users {
		saveOverflow(batch.Tx, u)
		if u.User == nil && len(u.inbox.GetPending()) == 0 {
			Inboxes.Delete(batch.Tx, u.key())
			batch.Tx.StopTimer(u.key())
		}
	}
	return nil
}

// splitByUser gives the users that a batch's records and timers name, in the order in which they first appear.
func splitByUser(batch *alertBatch) []*userBatch {
	var users []*userBatch
	byID := map[uint64]*userBatch{}
	findOrAdd := func(id uint64) *userBatch {
		if byID[id] == nil {
			byID[id] = &userBatch{id: id}
			users = append(users, byID[id])
		}
		return byID[id]
	}
	for _, record := range batch.Records {
		u := findOrAdd(record.Event.GetUserId())
		if rules.IsNotice(record.Event) {
			u.notices = append(u.notices, record.Event)
		} else {
			u.alerts = append(u.alerts, record.Event)
		}
	}
	for _, key := range batch.Timers {
		findOrAdd(ident.Unpack(key, 0))
	}
	return users
}

// loadUsers fills in each user's account, channels, inbox and queued alerts.
func (g *gatherer) loadUsers(ctx context.Context, batch *alertBatch, users []*userBatch) error {
	ids := make([]uint64, len(users))
	keys := make([]string, len(users))
	for i, u := range users {
		ids[i] = u.id
		keys[i] = u.key()
	}
	inboxes, err := Inboxes.Load(ctx, batch.Tx, keys)
	if err != nil {
		return err
	}
	recipients, err := g.catalog.Recipients(ctx, ids)
	if err != nil {
		return err
	}
	queued, err := readQueued(ctx, g.p, batch.Lease, ids)
	if err != nil {
		return err
	}
	for i, u := range users {
		u.Recipient = rules.NewRecipient(recipients[u.id].User, recipients[u.id].Channels)
		u.queued = queued[i]
		u.inbox = inboxes[keys[i]]
		if u.inbox == nil {
			u.inbox = &state.Inbox{}
		}
		rules.RefreshInbox(u.inbox, u.Recipient, u.queued, batch.Now)
	}
	return nil
}

// acceptAlerts puts a user's alerts into the inbox and withdraws those that they replace. It gives the new ones.
func acceptAlerts(batch *alertBatch, u *userBatch, replaceable overflow) []*schemas.Alert {
	accepted, superseded := rules.Accept(u.inbox, rules.DropQueued(u.queued, u.alerts), batch.Now)
	for _, alert := range accepted {
		older := replaceable.take(batch.Tx, watchKey(alert))
		if older != nil && older.GetId() != alert.GetId() {
			superseded = append(superseded, older)
		}
	}
	for _, alert := range rules.DropQueued(u.queued, superseded) {
		emitWithdrawn(batch, alert, rules.ReasonSuperseded)
	}
	return accepted
}

// scheduleInbox reports whether an inbox is to be released now. If not, it sets the inbox's timer,
// and records why the alerts that were just accepted wait.
func (g *gatherer) scheduleInbox(batch *alertBatch, u *userBatch, accepted []*schemas.Alert) (isDue bool) {
	if len(u.inbox.GetPending()) == 0 {
		batch.Tx.SetTimer(u.key(), batch.Now.Add(rules.InboxLife))
		return false
	}
	at, reason := g.rules.ReleaseAt(u.inbox, g.preferencesOf(u.User), batch.Now)
	if !at.After(batch.Now) || u.User == nil {
		return true
	}
	batch.Tx.SetTimer(u.key(), rules.WakeAt(at, batch.Now))
	emitPending(batch, accepted, reason)
	return false
}

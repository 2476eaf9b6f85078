package health

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/panics"
	"github.com/pricetide/pricetide/internal/channel"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/notice"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

const (
	// looksToClose is how many looks must find a part at work for its incident to be over. It exceeds those that
	// it takes to find a stall, so a process that has just started ends no incident, nor does a part that limps.
	looksToClose = 8
	// A claim to announce an incident is short at first, so that another process takes over from one that died.
	// Once the notice is out, it lasts until the incident is over, which every monitor sees to.
	claimLife, announcedLife = 5 * time.Minute, 30 * 24 * time.Hour
	// maxLooksBetweenTries bounds the wait before a channel that has failed is tried again.
	maxLooksBetweenTries = 64
	publishTimeout       = 5 * time.Second
)

// incident is what one process knows of a part's stall.
type incident struct {
	// healthyLooks counts the looks since the part was last found stalled.
	healthyLooks int
	// notice is set once this process has the claim to announce it.
	notice    *notice.Notice
	announced bool
	// reached holds the channels that need no further try.
	reached map[uint64]bool
	// After a failure, skipLooks counts down from a backoff that doubles.
	skipLooks, backoff int
}

// announcer tells the admins once of each incident, however many processes see it.
type announcer struct {
	p         *pipeline.Pipeline
	sender    *channel.Sender
	incidents map[string]*incident
}

func newAnnouncer(p *pipeline.Pipeline, sender *channel.Sender, roles []Role) *announcer {
	// Any part may have an incident from before this process started.
	incidents := map[string]*incident{Broker: {}, FetchRole: {}}
	for _, role := range roles {
		incidents[role.Name] = &incident{}
	}
	return &announcer{p: p, sender: sender, incidents: incidents}
}

func claimKey(part string) string { return "pt:stalled:" + part }

func (a *announcer) update(ctx context.Context, stalls []Stall) {
	for part, open := range a.incidents {
		open.healthyLooks++
		if open.healthyLooks > looksToClose && a.p.Redis().Del(ctx, claimKey(part)).Err() == nil {
			delete(a.incidents, part)
		}
	}
	// The usual way to the admins leads through the broker and the notify role.
	direct := slices.ContainsFunc(stalls, func(s Stall) bool { return s.Part == Broker || s.Part == notifyRole })
	for _, stall := range stalls {
		if a.incidents[stall.Part] == nil {
			a.incidents[stall.Part] = &incident{}
		}
		open := a.incidents[stall.Part]
		open.healthyLooks = 0
		a.announce(ctx, open, stall, direct)
	}
}

func (a *announcer) announce(ctx context.Context, open *incident, stall Stall, direct bool) {
	open.skipLooks--
	if open.announced || open.skipLooks > 0 || !a.claim(ctx, open, stall) {
		return
	}
	var err error
	if direct || len(open.reached) > 0 {
		err = a.sendDirectly(ctx, open)
	} else {
		err = a.publish(ctx, *open.notice)
	}
	life := announcedLife
	open.announced = err == nil
	if err != nil {
		a.p.Logger().WarnContext(ctx, "the admins could not be told of a stall", "part", stall.Part, "cause", err)
		open.backoff = min(2*open.backoff+1, maxLooksBetweenTries)
		open.skipLooks, life = open.backoff, claimLife
	}
	a.p.Redis().Expire(context.WithoutCancel(ctx), claimKey(stall.Part), life)
}

// claim reports whether it falls to this process to announce a stall.
// It does if Redis takes no claim, as when it is full: a notice from each process is better than none.
func (a *announcer) claim(ctx context.Context, open *incident, stall Stall) bool {
	if open.notice != nil {
		return true
	}
	first, err := a.p.Redis().SetNX(ctx, claimKey(stall.Part), 1, claimLife).Result()
	if err == nil && !first {
		return false
	}
	open.reached = map[uint64]bool{}
	open.notice = &notice.Notice{
		Kind: schemas.AlertKind_ALERT_KIND_STALLED, Subject: stall.Part, At: stall.Since,
		Detail: stall.Effect + "\n" + stall.Advice,
	}
	return true
}

func (a *announcer) publish(ctx context.Context, news notice.Notice) error {
	ctx, cancel := context.WithTimeout(ctx, publishTimeout)
	defer cancel()
	return news.Publish(ctx, a.p)
}

// sendDirectly sends the notice to each working channel of each admin that it has yet to reach.
func (a *announcer) sendDirectly(ctx context.Context, open *incident) error {
	users := catalog.New(a.p.Redis())
	admins, err := users.Admins(ctx)
	if err != nil {
		return err
	}
	recipients, err := users.Recipients(ctx, admins)
	if err != nil {
		return err
	}
	var failures []error
	for admin, recipient := range recipients {
		for _, to := range recipient.Channels {
			if !open.reached[to.GetId()] && !to.GetUnconfirmed() && to.GetDisabledReason() == "" {
				err := panics.Catch(func() error { return a.sendTo(ctx, to, open.notice.For(admin)) })
				open.reached[to.GetId()], failures = err == nil, append(failures, err)
			}
		}
	}
	return errors.Join(failures...)
}

// sendTo gives an error if another try could succeed.
func (a *announcer) sendTo(ctx context.Context, to *schemas.Channel, alert *schemas.Alert) error {
	nowMs := time.Now().UnixMilli()
	message := &schemas.Message{
		Id:     ident.Derive("message", ident.Pack(to.GetId(), alert.GetId())),
		UserId: to.GetUserId(), ChannelId: to.GetId(), Alerts: []*schemas.Alert{alert}, CreatedAtMs: nowMs,
	}
	result := a.sender.Send(ctx, to, message, func() error { return nil })
	if result.Result == schemas.Result_RESULT_RETRY {
		return errors.New(result.Cause)
	}
	if result.Result == schemas.Result_RESULT_SENT {
		a.recordSent(ctx, alert, nowMs)
	}
	return nil
}

// recordSent puts a notice on its admin's list of notifications, if the broker takes writes.
func (a *announcer) recordSent(ctx context.Context, alert *schemas.Alert, atMs int64) {
	ctx, cancel := context.WithTimeout(ctx, publishTimeout)
	defer cancel()
	outcome := &schemas.Outcome{
		Alert: alert, Disposition: schemas.Disposition_DISPOSITION_SENT, Reason: alert.GetReason(), AtMs: atMs,
	}
	event := &schemas.DeliveryEvent{Event: &schemas.DeliveryEvent_Outcome{Outcome: outcome}}
	_, _ = pipeline.Deliveries.Publish(ctx, a.p, event) // The admin has been told either way.
}

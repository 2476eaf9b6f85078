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
	// pollsToClose is how many polls must find a part healthy for its incident to be over. It is more than it takes
	// to find a stall, so neither a process that has just started nor a part that only works in bursts ends one.
	pollsToClose = 8
	// claimTTL is how long a process has the claim to announce an incident. It is short, so that another process
	// takes over from one that died.
	claimTTL = 5 * time.Minute
	// announcedTTL is how long the claim lasts once the notice is out. Every monitor deletes the claim when the
	// incident is over.
	announcedTTL = 30 * 24 * time.Hour
	// maxPollsBetweenTries bounds the wait before a notice that has failed is tried again.
	maxPollsBetweenTries = 64
	publishTimeout       = 5 * time.Second
)

// incident is what one process knows of a part's stall.
type incident struct {
	// healthyPolls counts the polls since the part was last found stalled.
	healthyPolls int
	// notice is set once this process has the claim to announce it.
	notice    *notice.Notice
	announced bool
	// reached holds the channels that need no further try.
	reached map[uint64]bool
	// backoff is the number of polls between tries. It doubles with each failure.
	backoff int
	// skipPolls counts down to the next try.
	skipPolls int
}

// announcer sends the admins one notice of each incident, however many processes see it.
type announcer struct {
	p         *pipeline.Pipeline
	sender    *channel.Sender
	incidents map[string]*incident
}

func newAnnouncer(p *pipeline.Pipeline, sender *channel.Sender, roles []Consumer) *announcer {
	// Any part may have an incident from before this process started.
	incidents := map[string]*incident{Broker: {}, FetchRole: {}}
	for _, role := range roles {
		incidents[role.Name] = &incident{}
	}
	return &announcer{p: p, sender: sender, incidents: incidents}
}

// claimKey is the Redis key that a process sets to become the one that announces a part's stall.
func claimKey(part string) string { return "pt:stalled:" + part }

// update announces new stalls, and closes the incidents of parts that work again. It is called once in each poll.
func (a *announcer) update(ctx context.Context, stalls []Stall) {
	a.closeIncidents(ctx)
	// A notice normally travels through the broker and the notify role, so it must bypass them if they have stalled.
	direct := slices.ContainsFunc(stalls, func(s Stall) bool { return s.Part == Broker || s.Part == notifyRole })
	for _, stall := range stalls {
		if a.incidents[stall.Part] == nil {
			a.incidents[stall.Part] = &incident{}
		}
		open := a.incidents[stall.Part]
		open.healthyPolls = 0
		a.announce(ctx, open, stall, direct)
	}
}

// closeIncidents counts one more poll for every incident, and forgets those that are over.
func (a *announcer) closeIncidents(ctx context.Context) {
	for part, open := range a.incidents {
		open.healthyPolls++
		if open.healthyPolls <= pollsToClose {
			continue
		}
		if err := a.p.Redis().Del(ctx, claimKey(part)).Err(); err == nil {
			delete(a.incidents, part)
		}
	}
}

// announce sends the notice of a stall, unless it is out already, a retry is not due, or another process has the
// claim.
func (a *announcer) announce(ctx context.Context, open *incident, stall Stall, direct bool) {
	open.skipPolls--
	if open.announced || open.skipPolls > 0 || !a.claim(ctx, open, stall) {
		return
	}
	var err error
	if direct || len(open.reached) > 0 {
		err = a.sendDirectly(ctx, open)
	} else {
		err = a.publish(ctx, *open.notice)
	}
	ttl := announcedTTL
	open.announced = err == nil
	if err != nil {
		a.p.Logger().WarnContext(ctx, "the admins could not be told of a stall", "part", stall.Part, "cause", err)
		open.backoff = min(2*open.backoff+1, maxPollsBetweenTries)
		open.skipPolls = open.backoff
		ttl = claimTTL
	}
	a.p.Redis().Expire(context.WithoutCancel(ctx), claimKey(stall.Part), ttl)
}

// claim reports whether this process is the one to announce a stall, and if so prepares the notice.
// If Redis refuses the claim, as when it is full, every process announces: several notices are better than none.
func (a *announcer) claim(ctx context.Context, open *incident, stall Stall) bool {
	if open.notice != nil {
		return true
	}
	first, err := a.p.Redis().SetNX(ctx, claimKey(stall.Part), 1, claimTTL).Result()
	if err == nil && !first {
		return false
	}
	open.reached = map[uint64]bool{}
	open.notice = &notice.Notice{
		Kind:    schemas.AlertKind_ALERT_KIND_STALLED,
		Subject: stall.Part,
		At:      stall.Since,
		Detail:  stall.Effect + "\n" + stall.Advice,
	}
	return true
}

func (a *announcer) publish(ctx context.Context, stalled notice.Notice) error {
	ctx, cancel := context.WithTimeout(ctx, publishTimeout)
	defer cancel()
	return stalled.Publish(ctx, a.p)
}

// sendDirectly sends the notice to the admins' working channels, skipping those that it has reached before.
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
				open.reached[to.GetId()] = err == nil
				failures = append(failures, err)
			}
		}
	}
	return errors.Join(failures...)
}

// sendTo sends an alert to one channel. It returns an error only if another try could succeed.
func (a *announcer) sendTo(ctx context.Context, to *schemas.Channel, alert *schemas.Alert) error {
	nowMs := time.Now().UnixMilli()
	message := &schemas.Message{
		Id:          ident.Derive("message", ident.Pack(to.GetId(), alert.GetId())),
		UserId:      to.GetUserId(),
		ChannelId:   to.GetId(),
		Alerts:      []*schemas.Alert{alert},
		CreatedAtMs: nowMs,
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
		Alert:       alert,
		Disposition: schemas.Disposition_DISPOSITION_SENT,
		Reason:      alert.GetReason(),
		AtMs:        atMs,
	}
	event := &schemas.DeliveryEvent{Event: &schemas.DeliveryEvent_Outcome{Outcome: outcome}}
	_, _ = pipeline.Deliveries.Publish(ctx, a.p, event) // The admin has the notice either way.
}

package notify

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/test/smtptest"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/dedup"
	rules "github.com/pricetide/pricetide/stages/internal/rules/notify"
)

// failFirst refuses the first request, but only after the test has let it go.
func failFirst(t *testing.T, ids *journal) (reply http.HandlerFunc, letGo func()) {
	released := make(chan struct{})
	return func(w http.ResponseWriter, request *http.Request) {
		if ids.add(request.Header.Get("Webhook-Id")); len(ids.all()) == 1 {
			select {
			case <-released:
			case <-t.Context().Done():
			}
			w.WriteHeader(http.StatusInternalServerError)
		}
	}, func() { close(released) }
}

func TestARetrySendsOnlyWhatStillHoldsUnderANewID(t *testing.T) {
	r := newRig(t)
	var ids journal
	shopper := r.user("shopper")
	reply, letGo := failFirst(t, &ids)
	requests := r.webhook(shopper, reply)
	r.fire(shopper, 1, 10)
	stopped := r.fire(shopper, 2, 20)
	r.fire(shopper, 3, 30)
	r.start(settings{DigestWait: 500 * time.Millisecond})
	requests.await(t, "[10 20 30]")
	r.price(1, 200)
	r.must(r.writer.DeleteWatch(t.Context(), stopped))
	letGo()
	r.outcomes.await(t, "1 withdrawn price_gone")
	r.outcomes.await(t, "2 withdrawn watch_stopped")
	r.outcomes.await(t, "3 sent target_met")

	// What was withdrawn starts no debounce.
	r.price(1, 11)
	r.outcomes.await(t, "1 sent target_met")
	if got := requests.all(); !slices.Equal(got, []string{"[10 20 30]", "[30]", "[11]"}) || ids.count(ids.all()[0]) != 1 {
		t.Errorf("got %q under the ids %q", got, ids.all())
	}
}

func TestADealWithdrawnFromOneChannelStaysSentByAnother(t *testing.T) {
	r := newRig(t)
	shopper := r.user("shopper")
	reply, letGo := failFirst(t, &journal{})
	late := r.webhook(shopper, reply)
	r.webhook(shopper, accept)
	r.start(settings{})
	watch := r.fire(shopper, 1, 10)
	r.outcomes.await(t, "1 sent target_met")
	r.price(1, 50)
	letGo()
	r.outcomes.await(t, "1 withdrawn price_gone")
	r.expectStillLogged(watch)
	if got := late.all(); len(got) != 1 {
		t.Errorf("got %q, want no retry", got)
	}
}

// awaitTimer returns once a job's next look is over a minute away.
func (r *rig) awaitTimer(messageID string) {
	r.Helper()
	id, err := ident.Parse(messageID)
	r.must(err)
	enginetest.Eventually(r, func() error {
		for _, key := range r.p.Redis().Keys(r.Context(), "pt:stage:{"+SendName+":*:timers").Val() {
			if atMs := r.p.Redis().ZScore(r.Context(), key, ident.Pack(id)).Val(); time.Until(time.UnixMilli(int64(atMs))) > time.Minute {
				return nil
			}
		}
		return fmt.Errorf("message %d has not been put off", id)
	})
}

func TestARetryWaitsOutQuietHours(t *testing.T) {
	r := newRig(t)
	var ids journal
	shopper := r.user("shopper")
	reply, letGo := failFirst(t, &ids)
	requests := r.webhook(shopper, reply)
	r.start(settings{})
	r.fire(shopper, 1, 10)
	ids.awaitAny(t)

	recipients, err := catalog.New(r.p.Redis()).Recipients(t.Context(), []uint64{shopper})
	r.must(err)
	user, hour := proto.CloneOf(recipients[shopper].User), int32(time.Now().UTC().Hour())
	user.QuietHours = &schemas.QuietHours{FromMinute: hour * 60, ToMinute: (hour + 3) % 24 * 60}
	r.must(r.writer.PutUser(t.Context(), user))
	letGo()
	r.awaitTimer(ids.all()[0])
	if got := requests.all(); len(got) != 1 {
		t.Errorf("got %q, want no retry yet", got)
	}
}

// sendLate publishes a message of a watch's alert that was made some time ago.
func (r *rig) sendLate(watch *schemas.Watch, age time.Duration, before func(*schemas.Message)) {
	alert := &schemas.Alert{
		Id: 9, WatchId: watch.GetId(), UserId: watch.GetUserId(), Kind: schemas.AlertKind_ALERT_KIND_PRICE_DROP,
		Item: watch.GetItem(), Offer: offer(10), Reason: "target_met",
	}
	message := &schemas.Message{
		Id: 5, UserId: watch.GetUserId(), ChannelId: r.onlyChannel(watch.GetUserId()),
		Alerts: []*schemas.Alert{alert}, CreatedAtMs: time.Now().Add(-age).UnixMilli(),
	}
	before(message)
	_, err := pipeline.Deliveries.Publish(r.Context(), r.p, &schemas.DeliveryEvent{Event: &schemas.DeliveryEvent_Message{Message: message}})
	r.must(err)
}

func TestALateEmailIsWithdrawnOnlyIfItCannotHaveBeenSent(t *testing.T) {
	for want, crashed := range map[string]bool{"1 withdrawn price_gone": false, "1 unknown delivery_in_doubt": true} {
		t.Run(want, func(t *testing.T) {
			r, server := newRig(t), smtptest.Start(t, smtptest.Options{})
			shopper := r.user("shopper")
			r.channel(shopper, schemas.ChannelKind_CHANNEL_KIND_EMAIL, "shopper@example.com")
			r.sendLate(r.fire(shopper, 1, 200), time.Hour, func(message *schemas.Message) {
				if crashed {
					r.must((&deliverer{p: r.p, ctx: t.Context()}).claim(task{message: message, attempt: 1}))
				}
			})
			r.start(mailingTo(server, settings{}))
			r.outcomes.await(t, want)
			if got := len(server.Mails()); got != 0 {
				t.Errorf("got %d mails", got)
			}
		})
	}
}

func TestADealIsSentAfterItsRetriesRanOut(t *testing.T) {
	r := newRig(t)
	shopper := r.user("shopper")
	requests := r.webhook(shopper, accept)
	stop := r.start(settings{DigestWait: time.Hour})
	watch := r.fire(shopper, 1, 10)
	alert := r.awaitWaiting(shopper, 1).GetPending()[0]
	stop()
	r.sendLate(watch, rules.GiveUpAfter+time.Minute, func(message *schemas.Message) {
		message.Alerts[0] = alert
		_, err := pipeline.Deliveries.Publish(t.Context(), r.p, &schemas.DeliveryEvent{Event: &schemas.DeliveryEvent_Outcome{Outcome: &schemas.Outcome{
			Alert: alert, Disposition: schemas.Disposition_DISPOSITION_SENDING,
			ChannelIds: []uint64{message.GetChannelId()}, DigestAtMs: message.GetCreatedAtMs(),
		}}})
		r.must(err)
	})
	r.start(settings{})
	r.outcomes.await(t, "1 failed delivery_failed")
	r.outcomes.await(t, "1 sent target_met")
	r.awaitSettled()
	if got := requests.all(); !slices.Equal(got, []string{"[10]"}) {
		t.Errorf("got %q", got)
	}
}

func TestARetryWaitsForAFreshCheck(t *testing.T) {
	r := newRig(t)
	var ids journal
	shopper := r.user("shopper")
	reply, letGo := failFirst(t, &ids)
	requests := r.webhook(shopper, reply)
	checked := func(at time.Time) {
		r.must(pipeline.Observations.Restore(t.Context(), r.p, dedup.Name, pipeline.AtEnd(), func(txFor func(string) *pipeline.Tx) {
			dedup.LastChecks.Put(txFor("1"), ident.Pack(1), &state.LastCheck{Hash: offer(10).Hash(), PricedAtMs: at.UnixMilli()})
		}))
	}
	checked(time.Now())
	r.source = schemas.Source_SOURCE_PAGE
	r.start(settings{FreshFor: time.Hour})
	r.fire(shopper, 1, 10)
	ids.awaitAny(t)
	checked(time.Now().Add(-2 * time.Hour))
	letGo()

	messageID, err := ident.Parse(ids.all()[0])
	r.must(err)
	enginetest.Eventually(t, func() error {
		jobs, err := Jobs.Peek(t.Context(), r.p, []pipeline.Lookup{{Route: ident.Format(shopper), Key: ident.Pack(messageID)}})
		if len(jobs) == 0 || len(jobs[0].GetChecking()) == 0 {
			return fmt.Errorf("no check is awaited by %v: %w", jobs, err)
		}
		return nil
	})
	if got := requests.all(); len(got) != 1 {
		t.Errorf("got %q before the check", got)
	}
	checked(time.Now())
	r.outcomes.await(t, "1 sent target_met")
	if got := ids.all(); len(got) != 2 || got[0] != got[1] {
		t.Errorf("got the ids %q, want one twice", got)
	}
}

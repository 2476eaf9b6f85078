package notify

import (
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/test/smtptest"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/schemas"
)

// strict allows one message a day, so a failed one that counted would hold the next back.
var strict = settings{MinGap: time.Hour, DailyCap: 1}

// receiver answers with the status that a test last set.
type receiver struct {
	status atomic.Int32
}

func answering(status int32) *receiver {
	r := &receiver{}
	r.status.Store(status)
	return r
}

func (r *receiver) reply(w http.ResponseWriter, _ *http.Request) {
	w.WriteHeader(int(r.status.Load()))
}

func mailingTo(server *smtptest.Server, opts settings) settings {
	opts.SMTP = config.SMTP{Host: server.Host, Port: server.Port, From: "alerts@example.com"}
	return opts
}

// setEnabled changes a user's first channel.
func (r *rig) setEnabled(userID uint64, enabled bool) {
	channels, err := catalog.New(r.p.Redis()).Channels(r.Context(), userID)
	r.must(err)
	if channels[0].DisabledReason = "turned off"; enabled {
		channels[0].DisabledReason = ""
	}
	r.must(r.writer.PutChannel(r.Context(), channels[0]))
}

// awaitSettled returns once no message is open and every alert is settled.
func (r *rig) awaitSettled() {
	r.Helper()
	enginetest.Eventually(r, func() error {
		for _, table := range []string{Jobs.Name, Digests.Name} {
			if keys := r.p.Redis().Keys(r.Context(), "pt:stage:*:table:"+table).Val(); len(keys) > 0 {
				return fmt.Errorf("%q is left", keys)
			}
		}
		return nil
	})
}

// expectStillLogged fails if the match stage has been made to forget a watch's one alert.
func (r *rig) expectStillLogged(watch *schemas.Watch) {
	r.Helper()
	r.awaitSettled()
	r.price(watch.GetItem().GetId(), 95) // It follows any request to forget.
	logs, err := viewOf(r.p).AlertLogs(r.Context(), []*schemas.Watch{watch})
	r.must(err)
	if got := logs[watch]; len(got.GetAlerts()) != 1 || got.GetWithdrawals() != 0 {
		r.Errorf("the watch was alerted of %v, after %q", got, r.outcomes.all())
	}
}

func TestADealIsSentOnceItsDisabledChannelIsEnabled(t *testing.T) {
	r := newRig(t)
	shopper, hook := r.user("shopper"), answering(http.StatusGone)
	requests := r.webhook(shopper, hook.reply)
	r.start(strict)
	r.fire(shopper, 1, 10)
	r.outcomes.await(t, "1 failed delivery_failed")
	r.outcomes.await(t, "1 pending no_channel")

	hook.status.Store(http.StatusOK)
	r.setEnabled(shopper, true)
	r.outcomes.await(t, "1 sent target_met")
	r.fire(shopper, 2, 20)
	r.outcomes.await(t, "2 pending daily_cap")
	if got := requests.all(); !slices.Equal(got, []string{"[10]", "[10]"}) {
		t.Errorf("got %q, want the refused message and one more", got)
	}
}

func TestADealIsSentOnANewChannel(t *testing.T) {
	for ending, leave := range map[string]func(r *rig, userID uint64){
		"channel_deleted": func(r *rig, userID uint64) {
			r.must(r.writer.DeleteChannel(r.Context(), userID, r.onlyChannel(userID)))
		},
		"channel_disabled": func(r *rig, userID uint64) { r.setEnabled(userID, false) },
	} {
		t.Run(ending, func(t *testing.T) {
			r := newRig(t)
			shopper := r.user("shopper")
			refusals := r.webhook(shopper, answering(http.StatusInternalServerError).reply)
			r.start(strict)
			r.fire(shopper, 1, 10)
			refusals.await(t, "[10]")
			leave(r, shopper)
			r.outcomes.await(t, "1 failed "+ending)

			requests := r.webhook(shopper, accept)
			r.outcomes.await(t, "1 sent target_met")
			r.awaitSettled()
			if got := requests.all(); !slices.Equal(got, []string{"[10]"}) {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestANewChannelDoesNotWaitForTheRetriesOfAnother(t *testing.T) {
	r := newRig(t)
	shopper := r.user("shopper")
	refusals := r.webhook(shopper, answering(http.StatusInternalServerError).reply)
	broken := r.onlyChannel(shopper)
	r.start(strict)
	watch := r.fire(shopper, 1, 10)
	refusals.await(t, "[10]")
	requests := r.webhook(shopper, accept)
	r.outcomes.await(t, "1 sent target_met")

	r.must(r.writer.DeleteChannel(t.Context(), shopper, broken))
	r.outcomes.await(t, "1 failed channel_deleted")
	r.expectStillLogged(watch)
	if got := requests.all(); !slices.Equal(got, []string{"[10]"}) {
		t.Errorf("got %q", got)
	}
}

func TestADealIsSentWhenTheSameReceiverAnswersAgain(t *testing.T) {
	r, full := newRig(t), smtptest.Start(t, smtptest.Options{DataCode: 552})
	shopper := r.user("shopper")
	r.channel(shopper, schemas.ChannelKind_CHANNEL_KIND_EMAIL, "shopper@example.com")
	stop := r.start(mailingTo(full, strict))
	r.fire(shopper, 1, 10)
	r.outcomes.await(t, "1 pending channel_failing")
	stop()
	if got := r.outcomes.count("1 sending target_met"); got != 1 {
		t.Errorf("the server was offered %d messages before the rest was over", got)
	}

	emptied := smtptest.Start(t, smtptest.Options{})
	r.start(mailingTo(emptied, settings{DailyCap: 1})) // With no gap between messages, the back-off is short.
	r.outcomes.await(t, "1 sent target_met")
	r.awaitSettled()
	if got := len(emptied.Mails()); got != 1 {
		t.Errorf("got %d mails, want 1", got)
	}
}

func TestADealThatEndedIsNotSentToTheMendedChannel(t *testing.T) {
	r := newRig(t)
	shopper := r.user("shopper")
	r.webhook(shopper, answering(http.StatusGone).reply)
	r.start(strict)
	r.fire(shopper, 1, 10)
	r.outcomes.await(t, "1 pending no_channel")
	r.price(1, 200)
	requests := r.webhook(shopper, accept)
	r.outcomes.await(t, "1 withdrawn price_gone")
	if got := requests.all(); len(got) > 0 {
		t.Errorf("got %q", got)
	}
}

func TestAFailureIsNotMadeUpForIfAnotherChannelMayHaveTheDeal(t *testing.T) {
	for want, server := range map[string]smtptest.Options{"1 sent target_met": {}, "1 unknown delivery_in_doubt": {HangUp: true}} {
		t.Run(want, func(t *testing.T) {
			r := newRig(t)
			shopper := r.user("shopper")
			r.webhook(shopper, answering(http.StatusGone).reply)
			r.channel(shopper, schemas.ChannelKind_CHANNEL_KIND_EMAIL, "shopper@example.com")
			r.start(mailingTo(smtptest.Start(t, server), strict))
			watch := r.fire(shopper, 1, 10)
			r.outcomes.await(t, "1 failed delivery_failed")
			r.outcomes.await(t, want)
			r.expectStillLogged(watch)
			r.fire(shopper, 2, 20)
			r.outcomes.await(t, "2 pending daily_cap")
		})
	}
}

func TestACancelledMessageStaysSoWhenRedisGoesBack(t *testing.T) {
	r := newRig(t)
	shopper, hook := r.user("shopper"), answering(http.StatusInternalServerError)
	requests := r.webhook(shopper, hook.reply)
	stop := r.start(settings{})
	r.fire(shopper, 1, 10)
	requests.await(t, "[10]")
	stop()
	restore := r.backUp()
	r.setEnabled(shopper, false)
	stop = r.start(settings{})
	r.outcomes.await(t, "1 pending no_channel")
	refused := len(requests.all())
	hook.status.Store(http.StatusOK)
	r.setEnabled(shopper, true)
	r.outcomes.await(t, "1 sent target_met")
	stop()

	restore()
	r.start(settings{})
	r.fire(shopper, 2, 20)
	r.outcomes.await(t, "2 sent target_met")
	r.awaitSettled()
	if got := requests.all()[refused:]; !slices.Equal(got, []string{"[10]", "[20]"}) {
		t.Errorf("got %q", got)
	}
}

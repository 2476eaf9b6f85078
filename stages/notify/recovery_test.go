package notify

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/channel"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/test/smtptest"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

func (r *rig) notifyKeys() (keys []string) {
	for _, pattern := range []string{"pt:stage:{" + GatherName + ":*", "pt:stage:{" + SendName + ":*", "pt:sending:*"} {
		keys = append(keys, r.p.Redis().Keys(r.Context(), pattern).Val()...)
	}
	return keys
}

// backUp gives a function that puts all of notify's keys back to how they are now.
func (r *rig) backUp() (restore func()) {
	ctx, redis, dumps := r.Context(), r.p.Redis(), map[string]string{}
	for _, key := range r.notifyKeys() {
		dumps[key] = redis.Dump(ctx, key).Val()
	}
	return func() {
		pipe := redis.TxPipeline()
		pipe.Del(ctx, r.notifyKeys()...)
		for key, dump := range dumps {
			pipe.Restore(ctx, key, 0, dump)
		}
		_, err := pipe.Exec(ctx)
		r.must(err)
	}
}

func TestNothingIsSentAgainWhenRedisGoesBack(t *testing.T) {
	r, server := newRig(t), smtptest.Start(t, smtptest.Options{})
	shopper := r.user("shopper")
	r.channel(shopper, schemas.ChannelKind_CHANNEL_KIND_EMAIL, "shopper@example.com")
	opts := settings{SMTP: config.SMTP{Host: server.Host, Port: server.Port, From: "alerts@example.com"}}
	fire := func(itemID uint64) {
		r.fire(shopper, itemID, 10)
		r.outcomes.await(t, fmt.Sprint(itemID, " sent target_met"))
	}
	stop := r.start(opts)
	fire(1)
	stop()
	restore := r.backUp()
	stop = r.start(opts)
	fire(2)
	fire(3)
	r.price(2, 500) // Read again now, its alert would be withdrawn, and the deal sent anew when it returns.
	stop()

	restore()
	r.start(opts)
	fire(4)
	if got, withdrawn := len(server.Mails()), r.outcomes.count("2 withdrawn price_gone"); got != 4 || withdrawn > 0 {
		t.Errorf("got %d mails, want 4: %q", got, r.outcomes.all())
	}
	if got := r.outcomes.count("3 sending target_met"); got != 1 {
		t.Errorf("an alert was put in %d messages", got)
	}
}

func TestAMessageIsNotSentBeforeTheBacklogThatShowsItSent(t *testing.T) {
	r := newRig(t)
	shopper := r.user("shopper")
	requests := r.webhook(shopper, accept)
	channelID := r.onlyChannel(shopper)
	message := func(id uint64) *schemas.DeliveryEvent {
		return &schemas.DeliveryEvent{Event: &schemas.DeliveryEvent_Message{Message: &schemas.Message{
			Id: id, UserId: shopper, ChannelId: channelID, CreatedAtMs: time.Now().UnixMilli(),
			Alerts: []*schemas.Alert{{Id: id, UserId: shopper, Item: item(id), Offer: offer(int64(id))}},
		}}}
	}
	sent := func(id uint64) *schemas.DeliveryEvent {
		return &schemas.DeliveryEvent{Event: &schemas.DeliveryEvent_Attempt{Attempt: &schemas.Attempt{
			MessageId: id, UserId: shopper, Number: 1, Result: schemas.Result_RESULT_SENT,
		}}}
	}
	events := []*schemas.DeliveryEvent{message(1), message(2)}
	for range 6_000 { // More than a batch.
		events = append(events, sent(99))
	}
	_, err := pipeline.Deliveries.Publish(t.Context(), r.p, append(events, sent(1))...)
	r.must(err)
	r.start(settings{})
	requests.await(t, "[2]")
	if got := requests.all(); len(got) != 1 {
		t.Errorf("got %q, want only the message that was not sent", got)
	}
}

func (r *rig) onlyChannel(userID uint64) uint64 {
	channels, err := catalog.New(r.p.Redis()).Channels(r.Context(), userID)
	r.must(err)
	return channels[0].GetId()
}

func TestADeletedUserLeavesNoInboxOrJob(t *testing.T) {
	r := newRig(t)
	shopper := r.user("shopper")
	refusals := r.webhook(shopper, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	r.start(settings{MinGap: 2 * time.Second})
	r.fire(shopper, 1, 10)
	refusals.await(t, "[10]")
	waiting := r.fire(shopper, 2, 20)
	r.must(r.writer.DeleteUser(t.Context(), shopper))
	_, err := pipeline.Alerts.Publish(t.Context(), r.p, &schemas.Alert{Id: 7, WatchId: waiting.GetId(), UserId: shopper, Item: item(2)})
	r.must(err)
	enginetest.Eventually(t, func() error {
		for _, table := range []string{Inboxes.Name, Jobs.Name, overflowAlerts.Name, overflowPages.Name} {
			if keys := r.p.Redis().Keys(t.Context(), "pt:stage:*:table:"+table).Val(); len(keys) > 0 {
				return fmt.Errorf("%q is left", keys)
			}
		}
		return nil
	})
}

func TestAMessageThatPanicsFails(t *testing.T) {
	var noSender *channel.Sender
	workers := &deliverer{p: newRig(t).p, ctx: t.Context(), channels: noSender}
	result, err := workers.sendCatchingPanic(taskTo("https://unused.example", 1))
	if err != nil || result.Result != schemas.Result_RESULT_FAILED {
		t.Errorf("got %+v, %v", result, err)
	}
}

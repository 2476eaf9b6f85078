package index_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/schemas"
)

// produce writes a record as it is, with no tombstone after it.
func (s stack) produce(topic string, route uint64, key string, event proto.Message, at time.Time) {
	s.Helper()
	value, err := proto.Marshal(event)
	s.must(err)
	partition := kgo.StickyKeyPartitioner(nil).ForTopic(topic).Partition(kgo.KeyStringRecord(ident.Format(route), ""), 2)
	client, err := kgo.NewClient(append(s.kafka, kgo.RecordPartitioner(kgo.ManualPartitioner()))...)
	s.must(err)
	defer client.Close()
	record := &kgo.Record{Topic: topic, Partition: int32(partition), Key: []byte(key), Value: value, Timestamp: at}
	s.must(client.ProduceSync(s.Context(), record).FirstErr())
}

// awaitKeys waits until these are all the keys that compaction would keep.
func (s stack) awaitKeys(topic string, want ...string) {
	s.Helper()
	slices.Sort(want)
	client, err := kgo.NewClient(append(s.kafka, kgo.ConsumeTopics(topic))...)
	s.must(err)
	defer client.Close()
	kept, next := map[string]bool{}, map[int32]int64{}
	enginetest.Eventually(s, func() error {
		ctx, cancel := context.WithTimeout(s.Context(), 100*time.Millisecond)
		defer cancel()
		for record := range client.PollFetches(ctx).RecordsAll() {
			kept[string(record.Key)], next[record.Partition] = record.Value != nil, record.Offset+1
		}
		maps.DeleteFunc(kept, func(_ string, hasValue bool) bool { return !hasValue })
		ends, err := kadm.NewClient(client).ListEndOffsets(s.Context(), topic)
		s.must(err)
		for partition, end := range ends[topic] {
			if next[partition] < end.Offset {
				return errors.New("records are left to read")
			}
		}
		if got := slices.Sorted(maps.Keys(kept)); !slices.Equal(got, want) {
			return fmt.Errorf("%s keeps %q, want %q", topic, got, want)
		}
		return nil
	})
}

func (s stack) addUser(name string) (id uint64, token string) {
	s.Helper()
	user, token, err := s.writer.AddUser(s.Context(), name, true)
	s.must(err)
	return user.GetId(), token
}

func tokenKey(user uint64, token string) string {
	return fmt.Sprintf("%d/token/%x", user, sha256.Sum256([]byte(token)))
}

func webhook(user, id uint64) *schemas.Channel {
	return &schemas.Channel{Id: id, UserId: user, Kind: schemas.ChannelKind_CHANNEL_KIND_WEBHOOK, Address: "https://a.test"}
}

func TestADeletedAccountLeavesOnlyItsID(t *testing.T) {
	s := newStack(t)
	user, _ := s.addUser("leaver")
	watch := newWatch(1)
	watch.UserId = user
	s.must(s.writer.PutWatch(t.Context(), watch))
	s.must(s.writer.PutChannel(t.Context(), webhook(user, 1)))
	s.must(s.writer.DeleteUser(t.Context(), user))

	s.awaitKeys("users", ident.Format(user))
	s.awaitKeys("watches")
	if admins := s.pipeline.Redis().SCard(t.Context(), "pt:admins").Val(); admins != 0 {
		t.Errorf("%d admins are left in Redis", admins)
	}
}

func TestTheJanitorEndsWhatHasNoTombstone(t *testing.T) {
	s := newStack(t)
	ctx, now := t.Context(), time.Now()
	stayer, token := s.addUser("stayer")
	leaver, _ := s.addUser("leaver")
	_, _, err := s.writer.Issue(ctx, &schemas.Token{UserId: stayer, ExpiresAtMs: 1})
	s.must(err)
	s.must(s.writer.DeleteUser(ctx, leaver))

	// These raced with the deletion of their owner.
	orphan, live := newWatch(1), newWatch(2)
	orphan.UserId, live.UserId, live.Paused = leaver, stayer, true
	s.must(s.writer.PutWatches(ctx, []*schemas.Watch{orphan, live}))
	channel := &schemas.UserEvent{Event: &schemas.UserEvent_Channel{Channel: webhook(leaver, 1)}}
	s.produce("users", leaver, fmt.Sprint(leaver, "/channel/1"), channel, now)
	// These are deletions from before there were tombstones.
	deleted := &schemas.Channel{Id: 2, UserId: stayer, Deleted: true}
	channel = &schemas.UserEvent{Event: &schemas.UserEvent_Channel{Channel: deleted}}
	s.produce("users", stayer, fmt.Sprint(stayer, "/channel/2"), channel, now)
	s.produce("watches", itemID, "7/3", catalog.Deletion(newWatch(3)), now)

	for id := uint64(2); id <= 3; id++ {
		drop := &schemas.Alert{Id: id, WatchId: id, UserId: stayer, Kind: schemas.AlertKind_ALERT_KIND_PRICE_DROP}
		drop.Item = live.GetItem()
		s.produce("alerts", stayer, fmt.Sprint(id, "/price_drop"), drop, now.AddDate(-1, 0, 0))
	}
	for store, at := range map[string]time.Time{"old": now.AddDate(0, 0, -31), "new": now.AddDate(0, 0, -29)} {
		notice := &schemas.Alert{Id: 1, UserId: stayer, Kind: schemas.AlertKind_ALERT_KIND_STORE_PAUSED, Detail: "-"}
		notice.Item = &schemas.Item{Store: store}
		s.produce("alerts", stayer, fmt.Sprint(stayer, "/", store, "/store_paused"), notice, at)
	}

	s.start()
	s.awaitKeys("users", ident.Format(stayer), ident.Format(leaver), tokenKey(stayer, token))
	s.awaitKeys("watches", "7/2")
	s.awaitKeys("alerts", "2/price_drop", fmt.Sprint(stayer, "/new/store_paused"))
}

func TestARedisOlderThanTheTombstonesLosesWhatWasDeleted(t *testing.T) {
	s := newStack(t)
	ctx := t.Context()
	user, kept := s.addUser("shopper")
	s.must(s.writer.PutChannel(ctx, webhook(user, 1)))
	s.must(s.writer.PutWatch(ctx, newWatch(1)))

	// The copy has a token, a channel and a watch of which the topics have no trace left.
	revoked := kept + "x"
	digest := sha256.Sum256([]byte(revoked))
	_, err := s.view.ApplyUsers(ctx, []catalog.Versioned[*schemas.UserEvent]{
		{Event: &schemas.UserEvent{Event: &schemas.UserEvent_Token{Token: &schemas.Token{UserId: user, Sha256: digest[:]}}}},
		{Event: &schemas.UserEvent{Event: &schemas.UserEvent_Channel{Channel: webhook(user, 2)}}},
	})
	s.must(err)
	_, err = s.view.ApplyWatches(ctx, time.Now(), []catalog.Versioned[*schemas.Watch]{{Event: newWatch(2)}})
	s.must(err)
	_, _, err = s.view.Identify(ctx, revoked)
	s.must(err)

	s.must(s.view.NoteRewind(ctx))
	s.start()
	enginetest.Eventually(t, func() error {
		if rewind, err := s.view.PendingRewind(ctx); rewind != "" || err != nil {
			return errors.Join(errors.New("the rewind is still pending"), err)
		}
		return nil
	})
	s.awaitState(1)
	if _, _, err := s.view.Identify(ctx, revoked); !errors.Is(err, catalog.ErrNotFound) {
		t.Errorf("the revoked token gives %v, want it not found", err)
	}
	_, _, err = s.view.Identify(ctx, kept)
	s.must(err)
	_, err = s.view.Watch(ctx, userID, 1)
	s.must(err)
	if channels, err := s.view.Channels(ctx, user); len(channels) != 1 || channels[0].GetId() != 1 {
		t.Errorf("the channels are %v, %v, want only the first", channels, err)
	}
}

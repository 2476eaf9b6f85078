package index_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/test/stagetest"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/internal/view/watchlist"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages"
)

const (
	store  = "shop.example.com"
	itemID = 7
	userID = 1
)

type stack struct {
	*testing.T
	kafka    []kgo.Opt
	pipeline *pipeline.Pipeline
	view     *catalog.Catalog
	writer   *catalog.Writer
}

func newStack(t *testing.T) stack {
	t.Helper()
	t.Parallel()
	s := stack{T: t, kafka: enginetest.Kafka(t)}
	var err error
	s.pipeline, err = pipeline.Connect(t.Context(), pipeline.Options{Kafka: s.kafka, Redis: enginetest.Redis(t), Partitions: 2})
	s.must(err)
	t.Cleanup(s.pipeline.Close)
	s.view, s.writer = catalog.New(s.pipeline.Redis()), catalog.NewWriter(s.pipeline)
	return s
}

func (s stack) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s stack) start() (stop func()) {
	return stagetest.Start(s, s.pipeline, stages.Index)
}

// publish writes to the topic only, as a writer that then crashes would, and waits for the stage.
func (s stack) publish(watches ...*schemas.Watch) {
	s.Helper()
	ctx, cancel := context.WithTimeout(s.Context(), 30*time.Second)
	defer cancel()
	positions, err := pipeline.Watches.Publish(ctx, s.pipeline, watches...)
	s.must(err)
	s.must(pipeline.Watches.Await(ctx, s.pipeline, "index", positions))
}

// awaitState waits for the item to have so many targets, and to be polled if it has any.
func (s stack) awaitState(targets int) {
	s.Helper()
	enginetest.Eventually(s, func() error {
		counts, err := s.view.CountTargets(s.Context(), []catalog.TargetRange{{SubjectID: itemID, To: watchlist.NoTarget}})
		s.must(err)
		polled, err := schedule.New(s.pipeline.Redis(), polling.Defaults()).Sample(s.Context(), store, 1)
		s.must(err)
		if counts[0] != targets || len(polled) != min(targets, 1) {
			return fmt.Errorf("%d targets and %d polled items, want %d targets", counts[0], len(polled), targets)
		}
		return nil
	})
}

// read gives the first records of a topic.
func (s stack) read(topic string, count int) (records []*kgo.Record) {
	s.Helper()
	ctx, cancel := context.WithTimeout(s.Context(), 30*time.Second)
	defer cancel()
	client, err := kgo.NewClient(append(s.kafka, kgo.ConsumeTopics(topic))...)
	s.must(err)
	defer client.Close()
	for len(records) < count {
		fetches := client.PollRecords(ctx, count-len(records))
		s.must(fetches.Err())
		records = append(records, fetches.Records()...)
	}
	return records
}

func newWatch(id uint64) *schemas.Watch {
	return &schemas.Watch{Id: id, UserId: userID, Item: &schemas.Item{Id: itemID, Store: store, Url: "https://" + store + "/kettle"}}
}

func TestTheScheduleFollowsWatchesThatAreAlreadyInRedis(t *testing.T) {
	s := newStack(t)
	watch := newWatch(1)
	s.must(s.writer.PutWatch(t.Context(), watch))
	s.start()
	s.awaitState(1)

	for _, step := range []struct {
		paused  bool
		targets int
	}{{true, 0}, {false, 1}} {
		watch.Paused = step.paused
		s.must(s.writer.PutWatch(t.Context(), watch))
		s.awaitState(step.targets)
	}
	s.must(s.writer.DeleteWatch(t.Context(), watch))
	s.awaitState(0)
}

func TestOnlyActiveAndDeletedWatchesAreRematched(t *testing.T) {
	s := newStack(t)
	s.start()
	paused, expired, unusable := newWatch(1), newWatch(2), newWatch(3)
	paused.Paused, expired.ExpiresAtMs, unusable.Target = true, 1, &schemas.Target{TenThousandths: -1}
	s.publish(paused, expired, unusable, catalog.Deletion(newWatch(4)), newWatch(5))
	s.awaitState(1)

	records := s.read(pipeline.Prices.Name(), 2)
	for i, want := range []*schemas.Rematch{{SubjectId: itemID, WatchId: 4, UserId: userID}, {SubjectId: itemID, WatchId: 5}} {
		event := &schemas.PriceEvent{}
		s.must(proto.Unmarshal(records[i].Value, event))
		if !proto.Equal(event.GetRematch(), want) {
			t.Errorf("price event %d is %v, want %v", i, event, want)
		}
	}
	if headers := fmt.Sprintf("%s", s.read(pipeline.DeadLetters, 1)[0].Headers); !strings.Contains(headers, "target must be above zero") {
		t.Errorf("the dead letter's headers %s do not name the cause", headers)
	}
}

func TestExpirySurvivesARestartAndSparesAnExtendedWatch(t *testing.T) {
	s := newStack(t)
	stop := s.start()
	s.publish(newWatch(1), newWatch(2))
	ending, extended := newWatch(1), newWatch(2)
	ending.ExpiresAtMs = time.Now().Add(time.Second).UnixMilli()
	extended.ExpiresAtMs = ending.GetExpiresAtMs()
	s.publish(ending, extended)
	stop()

	s.must(s.writer.PutWatch(t.Context(), newWatch(2)))
	s.start()
	s.awaitState(1)
	s.publish(catalog.Deletion(extended))
	s.awaitState(0)
	_, err := s.view.Watch(t.Context(), userID, ending.GetId())
	s.must(err)
}

func TestExpiryTakesTheLastWatchedItemOffTheSchedule(t *testing.T) {
	s := newStack(t)
	s.start()
	watch := newWatch(1)
	s.publish(watch)
	s.awaitState(1)
	watch.ExpiresAtMs = time.Now().Add(500 * time.Millisecond).UnixMilli()
	s.publish(watch)
	s.awaitState(0)
}

func TestADeletionIsTheLastRecordEvenIfAnEditFollowedIt(t *testing.T) {
	s := newStack(t)
	s.start()
	watch := newWatch(1)
	s.publish(watch, catalog.Deletion(watch), watch)
	s.awaitState(0)

	last := &schemas.Watch{}
	s.must(proto.Unmarshal(s.read(pipeline.Watches.Name(), 6)[4].Value, last))
	if !proto.Equal(last, catalog.Deletion(watch)) {
		t.Errorf("the last record is %v, want the deletion", last)
	}
}

func TestUsersReachRedisFromTheTopicAlone(t *testing.T) {
	s := newStack(t)
	user, token, err := s.writer.AddUser(t.Context(), "shopper", false)
	s.must(err)
	s.must(s.pipeline.Redis().FlushAll(t.Context()).Err())
	unusable := &schemas.Token{UserId: user.GetId(), Sha256: make([]byte, 10*sha256.Size)}
	_, err = pipeline.Users.Publish(t.Context(), s.pipeline, &schemas.UserEvent{Event: &schemas.UserEvent_Token{Token: unusable}})
	s.must(err)

	s.start()
	enginetest.Eventually(t, func() error {
		_, _, err := s.view.Identify(t.Context(), token)
		return err
	})
}

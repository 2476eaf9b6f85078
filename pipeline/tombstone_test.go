package pipeline_test

import (
	"context"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/topics"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

func TestATombstoneAloneStillDeliversItsDeletion(t *testing.T) {
	f := newFixture(t)
	deletion := watch(1, 2)
	deletion.Deleted = true
	f.publish(deletion)
	reader := f.client(kgo.ConsumeTopics("watches"), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	var records []*kgo.Record
	for len(records) < 2 {
		fetches := reader.PollFetches(f.ctx)
		f.must(fetches.Err())
		records = append(records, fetches.Records()...)
	}
	tombstone := records[1]
	if tombstone.Value != nil || string(tombstone.Key) != "1/2" {
		t.Fatalf("the deletion is followed by %q = %q, want its tombstone", tombstone.Key, tombstone.Value)
	}

	// Another topic stands for this one after compaction.
	opts := pipeline.Options{Kafka: []kgo.Opt{f.seeds()}, Redis: f.redis, Partitions: partitions, TopicPrefix: "late."}
	late, err := pipeline.Connect(f.ctx, opts)
	f.must(err)
	t.Cleanup(late.Close)
	tombstone.Topic = "late.watches"
	f.must(reader.ProduceSync(f.ctx, tombstone).FirstErr())
	read := make(chan *schemas.Watch, 1)
	f.runIn(&process{p: late}, pipeline.Sink[*schemas.Watch]{
		Name: "late", Input: pipeline.Watches,
		Handle: func(_ context.Context, records []pipeline.Record[*schemas.Watch]) error {
			read <- records[0].Event
			return nil
		},
	})
	if got := receive(f, read); !proto.Equal(got, deletion) {
		t.Errorf("a reader that lags gets %v, want %v", got, deletion)
	}
}

func TestLeftoversGoByTheLastRecordOfEachKey(t *testing.T) {
	f := newFixture(t)
	paused := func(id uint64) *schemas.Watch {
		return &schemas.Watch{Id: id, UserId: 1, Item: &schemas.Item{Id: 1}, Paused: true}
	}
	f.publish(paused(1), paused(2), watch(1, 2), paused(3), paused(4), watch(1, 5))
	f.must(topics.Watches.PublishTombstones(f.ctx, topics.Of(f.p), paused(3), paused(4)))
	f.publish(paused(4))

	arePaused := func(_ context.Context, records []topics.Record[*schemas.Watch]) (verdicts []bool, _ error) {
		for _, record := range records {
			verdicts = append(verdicts, record.Event.GetPaused())
		}
		return verdicts, nil
	}
	leftovers, err := topics.Watches.Leftovers(f.ctx, topics.Of(f.p), arePaused)
	f.must(err)
	var ids []uint64
	for _, leftover := range leftovers {
		ids = append(ids, leftover.GetId())
	}
	if slices.Sort(ids); !slices.Equal(ids, []uint64{1, 4}) {
		t.Errorf("the leftovers are %v, want 1 and 4", ids)
	}
}

func TestExistingTopicsGainTheConfigsThatNobodyChose(t *testing.T) {
	f := newFixture(t)
	admin := kadm.NewClient(f.client())
	chosen := map[string]*string{"cleanup.policy": new("compact"), "delete.retention.ms": new("5000")}
	_, err := admin.CreateTopic(f.ctx, partitions, 1, chosen, "old.users")
	f.must(err)
	p, err := pipeline.Connect(f.ctx, pipeline.Options{Kafka: []kgo.Opt{f.seeds()}, Redis: f.redis, TopicPrefix: "old."})
	f.must(err)
	p.Close()

	described, err := admin.DescribeTopicConfigs(f.ctx, "old.users", "old.watches")
	f.must(err)
	got := map[string]string{}
	for _, topic := range described {
		for _, config := range topic.Configs {
			got[topic.Name+" "+config.Key] = config.MaybeValue()
		}
	}
	for config, want := range map[string]string{
		"old.users delete.retention.ms":   "5000",
		"old.users max.compaction.lag.ms": "3600000",
		"old.users segment.ms":            "3600000",
		"old.watches delete.retention.ms": "2592000000",
	} {
		if got[config] != want {
			t.Errorf("%s is %q, want %s", config, got[config], want)
		}
	}
}

package pipeline_test

import (
	"context"
	"log/slog"
	"net"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/app/engine/broker"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/pipeline"
)

// If compaction kept only the second copy of the first alert, the stage would meet it last and take it for a repeat.
func TestCompactionLosesNoOutputThatWasSentTwice(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	f, dir, redis := &fixture{t: t, ctx: ctx}, t.TempDir(), enginetest.Redis(t)

	// The broker compacts when it starts.
	startBroker := func() (seeds kgo.Opt, stop func()) {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
		f.must(err)
		stop = enginetest.Run(t, func(ctx context.Context) error {
			return broker.Serve(ctx, listener, broker.Options{Dir: dir, Logger: slog.New(slog.DiscardHandler)})
		})
		seeds = kgo.SeedBrokers(listener.Addr().String())
		p, err := pipeline.Connect(ctx, pipeline.Options{Kafka: []kgo.Opt{seeds}, Redis: redis, Partitions: 1})
		f.must(err)
		t.Cleanup(p.Close)
		f.process = &process{p: p}
		return seeds, stop
	}
	// recordAt gives the first alert at or after an offset.
	recordAt := func(seeds kgo.Opt, offset int64) *kgo.Record {
		from := map[string]map[int32]kgo.Offset{pipeline.Alerts.Name(): {0: kgo.NewOffset().At(offset)}}
		client, err := kgo.NewClient(seeds, kgo.ConsumePartitions(from))
		f.must(err)
		defer client.Close()
		fetches := client.PollRecords(ctx, 1)
		f.must(fetches.Err())
		return fetches.Records()[0]
	}

	seeds, stopBroker := startBroker()
	producer, err := kgo.NewClient(seeds, kgo.DefaultProduceTopic(pipeline.Alerts.Name()))
	f.must(err)
	defer producer.Close()
	// Two old alerts of one watch show when compaction has run.
	old, err := proto.Marshal(alert(9))
	f.must(err)
	for range 2 {
		record := &kgo.Record{Key: []byte("old"), Value: old, Timestamp: time.Now().AddDate(0, -1, 0)}
		f.must(producer.ProduceSync(ctx, record).FirstErr())
	}
	stopStage := f.run(counter())
	f.feed(watch(1, 1), watch(1, 2), watch(1, 3))
	stopStage()
	// The stage sends its outbox again, and is killed after the first record.
	first := recordAt(seeds, 2)
	again := &kgo.Record{Key: first.Key, Value: first.Value, Headers: first.Headers}
	f.must(producer.ProduceSync(ctx, again).FirstErr())
	stopBroker()

	seeds, _ = startBroker()
	f.eventually("compaction", func() bool { return recordAt(seeds, 0).Offset > 0 })
	f.downstream().expect(t, 9, 1, 2, 3)
}

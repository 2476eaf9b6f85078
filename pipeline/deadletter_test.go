package pipeline_test

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

func header(record *kgo.Record, key string) string {
	for _, h := range record.Headers {
		if h.Key == key {
			return string(h.Value)
		}
	}
	return ""
}

func TestBadRecordsBecomeDeadLetters(t *testing.T) {
	validate := func(w *schemas.Watch) error {
		if w.GetPaused() {
			return errors.New("paused" + strings.Repeat("!", 2<<20))
		}
		return nil
	}
	stage, sink := counter(), collector(&journal[uint64]{})
	stage.Validate, sink.Validate = validate, validate
	for name, consumer := range map[string]runner{"stage": stage, "sink": sink} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			encode := func(w *schemas.Watch) []byte {
				value, err := proto.Marshal(w)
				f.must(err)
				return value
			}
			home := f.publish(watch(1, 1))[0].Partition
			paused := watch(1, 2)
			paused.Paused = true
			bad := map[string]*kgo.Record{
				"not a Protobuf pricetide.v1.Watch": {Partition: home, Value: []byte("{not protobuf")},
				"needs a watch, user and item id":   {Partition: home, Value: encode(watch(1, 0))},
				"paused!":                           {Partition: home, Value: encode(paused)},
				"belongs in partition":              {Partition: 1 - home, Value: encode(watch(1, 3))},
			}
			producer := f.client(kgo.DefaultProduceTopic("watches"), kgo.RecordPartitioner(kgo.ManualPartitioner()))
			tombstone := &kgo.Record{Partition: home, Key: []byte("gone")}
			f.must(producer.ProduceSync(f.ctx, tombstone).FirstErr())
			var positions []pipeline.Position
			for cause, record := range bad {
				record.Key = []byte(cause)
				f.must(producer.ProduceSync(f.ctx, record).FirstErr())
				positions = append(positions, pipeline.Position{Partition: record.Partition, Offset: record.Offset})
			}
			f.run(consumer)
			f.await(append(positions, f.publish(watch(1, 4))...))

			for _, letter := range f.read(pipeline.DeadLetters, len(bad)) {
				cause, source := string(letter.Key), bad[string(letter.Key)]
				if source == nil || string(letter.Value) != string(source.Value) || !strings.Contains(header(letter, "cause"), cause) ||
					header(letter, "stage") != stageName || header(letter, "topic") != "watches" ||
					header(letter, "partition") != strconv.Itoa(int(source.Partition)) ||
					header(letter, "offset") != strconv.FormatInt(source.Offset, 10) {
					t.Errorf("the dead letter for %q has the headers %.100q", cause, letter.Headers)
				}
			}
			if got := f.metric("dead_letters_total"); got != float64(len(bad)) {
				t.Errorf("%v dead letters were counted, want %d", got, len(bad))
			}
			if name == "stage" {
				f.expectCounts(2)
			}
		})
	}
}

func TestOutputThatCannotBeProducedBecomesADeadLetter(t *testing.T) {
	for cause, reason := range map[string]string{"the limit is": strings.Repeat("x", 2<<20), "invalid UTF-8": "\xff"} {
		t.Run(cause, func(t *testing.T) {
			f := newFixture(t)
			f.run(counter(func(_ context.Context, batch *watchBatch) error {
				bad := alert(9)
				bad.Reason = reason
				pipeline.Alerts.Emit(batch.Tx, bad)
				return nil
			}))
			f.feed(watch(1, 1))
			f.feed(watch(1, 2))
			f.downstream().expect(t, 1, 2)
			letter := f.read(pipeline.DeadLetters, 1)[0]
			if !strings.Contains(header(letter, "cause"), cause) || header(letter, "topic") != "alerts" || header(letter, "offset") != "-1" {
				t.Errorf("the dead letter has the headers %q", letter.Headers)
			}
		})
	}
}

package pipeline

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// ErrWritesRefused is wrapped by the error of CheckWrites.
var ErrWritesRefused = errors.New("the broker takes no writes")

// unanswered is the first write that was begun since the broker last took one.
type unanswered struct {
	topic     string
	partition int32
	since     time.Time
}

// writeTracker notices a broker that answers requests but takes no writes, as Redpanda does when its disk runs low.
// The client retries those for ever, and reports nothing.
type writeTracker struct{ oldest atomic.Pointer[unanswered] }

func (w *writeTracker) OnProduceRecordBuffered(record *kgo.Record) {
	if w.oldest.Load() == nil {
		w.oldest.CompareAndSwap(nil, &unanswered{topic: record.Topic, partition: record.Partition, since: time.Now()})
	}
}

func (w *writeTracker) OnProduceRecordUnbuffered(_ *kgo.Record, err error) {
	if err == nil {
		w.oldest.Store(nil)
	}
}

// CheckWrites gives an error, with the broker's reason, while this process's writes do not get through.
// It costs nothing while they do. Otherwise it tries a tombstone of its own, which readers pass over.
func (p *Pipeline) CheckWrites(ctx context.Context) error {
	write := p.writes.oldest.Load()
	if write == nil || time.Since(write.since) < p.ProgressInterval() {
		return nil
	}
	err := p.probe(ctx, write)
	if err == nil {
		p.writes.oldest.CompareAndSwap(write, nil)
	}
	if p.writes.oldest.Load() != write {
		return nil
	}
	return fmt.Errorf("%w: topic %s: %w", ErrWritesRefused, write.topic, err)
}

// probe writes through a client that does not retry, and so tells why it fails.
func (p *Pipeline) probe(ctx context.Context, like *unanswered) error {
	ctx, cancel := context.WithTimeout(ctx, sampleTimeout)
	defer cancel()
	client, err := p.newClient(
		kgo.WithContext(ctx), kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.RecordRetries(0), kgo.DisableIdempotentWrite(),
	)
	if err != nil {
		return err
	}
	defer client.Close()
	tombstone := &kgo.Record{Topic: like.topic, Partition: like.partition, Key: []byte("probe")}
	return client.ProduceSync(ctx, tombstone).FirstErr()
}

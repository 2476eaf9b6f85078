package topics

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

const probeTimeout = 5 * time.Second

// ErrWritesRefused is wrapped by the error of CheckWrites.
var ErrWritesRefused = errors.New("the broker takes no writes")

// pendingWrite is the first write that was begun after the broker last acknowledged one.
type pendingWrite struct {
	topic     string
	partition int32
	since     time.Time
}

// writeTracker notices a broker that answers requests but takes no writes, as Redpanda does when its disk runs low.
// The Kafka client retries such writes for ever, and reports nothing. The tracker's methods are its hooks.
type writeTracker struct{ oldest atomic.Pointer[pendingWrite] }

func (w *writeTracker) OnProduceRecordBuffered(record *kgo.Record) {
	if w.oldest.Load() == nil {
		write := &pendingWrite{topic: record.Topic, partition: record.Partition, since: time.Now()}
		w.oldest.CompareAndSwap(nil, write)
	}
}

func (w *writeTracker) OnProduceRecordUnbuffered(_ *kgo.Record, err error) {
	if err == nil {
		w.oldest.Store(nil)
	}
}

// CheckWrites gives an error, with the broker's reason, while this process's writes do not get through.
// It sends nothing until a write has been pending for grace. Then it tries a tombstone, which readers skip.
func (c *Client) CheckWrites(ctx context.Context, grace time.Duration) error {
	write := c.writes.oldest.Load()
	if write == nil || time.Since(write.since) < grace {
		return nil
	}
	err := c.probe(ctx, write)
	if err == nil {
		c.writes.oldest.CompareAndSwap(write, nil)
	}
	if c.writes.oldest.Load() != write {
		return nil
	}
	return fmt.Errorf("%w: topic %s: %w", ErrWritesRefused, write.topic, err)
}

// probe writes to the same partition through a client that does not retry, and so reports why it fails.
func (c *Client) probe(ctx context.Context, write *pendingWrite) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	client, err := c.NewKafkaClient(
		kgo.WithContext(ctx),
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.RecordRetries(0),
		kgo.DisableIdempotentWrite(),
	)
	if err != nil {
		return err
	}
	defer client.Close()
	tombstone := &kgo.Record{Topic: write.topic, Partition: write.partition, Key: []byte("probe")}
	return client.ProduceSync(ctx, tombstone).FirstErr()
}

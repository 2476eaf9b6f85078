package pipeline

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/protobuf/proto"
)

// Sink is a stage that keeps no state in the pipeline.
type Sink[E proto.Message] struct {
	// Name is the same in every process that shares the work.
	Name  string
	Input Topic[E]
	// Validate, if set, sends the events that it refuses to the dead-letter topic.
	Validate func(E) error
	// Pace gathers records for a destination that prefers few large writes. Batches that are not
	// full come this far apart, or further if Handle is slow. Gathering takes 4 seconds at most.
	Pace time.Duration
	// Handle gets records in order within each partition. They are committed when it
	// returns nil, and come again after an error or a crash, so its effects must be idempotent.
	Handle func(ctx context.Context, records []Record[E]) error
}

// Run consumes until ctx ends, then finishes the batch in hand and returns nil.
func (s Sink[E]) Run(ctx context.Context, p *Pipeline) error {
	c := p.newConsumer(s.Name, s.Input.name)
	c.pace = s.Pace
	return c.run(ctx, func() worker { return sinkWorker[E]{sink: s, consumer: c} })
}

type sinkWorker[E proto.Message] struct {
	sink     Sink[E]
	consumer *consumer
}

func (sinkWorker[E]) assign(context.Context, map[int32]kgo.Offset) error { return nil }
func (sinkWorker[E]) revoke([]int32)                                     {}
func (sinkWorker[E]) wakeAt() time.Time                                  { return time.Time{} }

func (w sinkWorker[E]) process(ctx context.Context, fetched []kgo.FetchPartition) error {
	c := w.consumer
	return c.persist(ctx, func() error {
		records, dead := w.decode(fetched)
		if len(records) > 0 {
			if err := w.sink.Handle(ctx, records); err != nil {
				return err
			}
		}
		if err := c.p.produce(ctx, dead); err != nil {
			return err
		}
		c.countDeadLetters(len(dead))
		return nil
	})
}

func (w sinkWorker[E]) decode(fetched []kgo.FetchPartition) (records []Record[E], dead []*kgo.Record) {
	for _, partition := range fetched {
		for _, raw := range partition.Records {
			if !carriesEvent(raw) {
				continue
			}
			if record, err := w.sink.Input.decode(w.consumer.p, raw, w.sink.Validate); err != nil {
				dead = append(dead, w.consumer.deadLetter(raw, err))
			} else {
				records = append(records, record)
			}
		}
	}
	return records, dead
}

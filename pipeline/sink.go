package pipeline

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/deadletter"
	"github.com/pricetide/pricetide/internal/base/topics"
)

// Sink is a consumer that keeps no state in the pipeline. Its effects are elsewhere, such as in a database.
type Sink[E proto.Message] struct {
	// Name names the consumer group. Processes that run a Sink of the same name share its work.
	Name  string
	Input Topic[E]
	// Validate, if set, sends the events that it refuses to the dead-letter topic.
	Validate func(E) error
	// Pace, if set, gathers records for a destination that prefers few large writes. Batches that are not
	// full come at this interval, or a longer one if Handle is slow. Gathering takes 4 seconds at most.
	Pace time.Duration
	// Handle gets records in order within each partition. They are committed when it
	// returns nil, and come again after an error or a crash, so its effects must be idempotent.
	// After a panic it gets ever smaller parts of the batch, until the record at fault is found
	// and sent to the dead-letter topic.
	Handle func(ctx context.Context, records []Record[E]) error
	// Destination, if set, lets the sink notice that its effects were lost, and rewind.
	Destination Destination
}

// Run consumes until ctx ends, then finishes the current batch and returns nil.
func (s Sink[E]) Run(ctx context.Context, p *Pipeline) error {
	c := p.newConsumer(s.Name, s.Input.Name())
	c.pace = s.Pace
	return c.run(ctx, func() worker {
		w := sinkWorker[E]{sink: s, consumer: c}
		if s.Destination == nil {
			return w
		}
		return c.withVerification(c.withBookmarks(w, s.Destination))
	})
}

// sinkWorker is the worker of a Sink.
type sinkWorker[E proto.Message] struct {
	sink     Sink[E]
	consumer *consumer
}

func (sinkWorker[E]) assign(context.Context, map[int32]kgo.Offset) error { return nil }
func (sinkWorker[E]) revoke([]int32)                                     {}
func (sinkWorker[E]) wakeAt() time.Time                                  { return time.Time{} }

func (w sinkWorker[E]) process(ctx context.Context, fetched []kgo.FetchPartition) error {
	return w.consumer.persist(ctx, func() error { return w.handleBatch(ctx, fetched) })
}

// handleBatch runs the handler, and then produces dead letters for the records that could not be used.
func (w sinkWorker[E]) handleBatch(ctx context.Context, fetched []kgo.FetchPartition) error {
	c := w.consumer
	var dead []*kgo.Record
	reject := func(raw *kgo.Record, cause error) error {
		dead = append(dead, c.deadLetters.OfRecord(raw, cause))
		return nil
	}
	handle := func(raws []*kgo.Record) error {
		// The records are decoded anew for each try, since a handler may have changed them.
		records, letters := w.decode(raws)
		if len(records) > 0 {
			if err := catchFault(func() error { return w.sink.Handle(ctx, records) }); err != nil {
				return err
			}
		}
		dead = append(dead, letters...)
		return nil
	}
	if err := isolate(w.eventsOf(fetched), handle, reject); err != nil {
		return err
	}
	if err := c.p.broker.Produce(ctx, dead); err != nil {
		return err
	}
	c.countDeadLetters(len(dead))
	return nil
}

// eventsOf gives the records that hold an event for this sink.
func (w sinkWorker[E]) eventsOf(fetched []kgo.FetchPartition) (raws []*kgo.Record) {
	for _, partition := range fetched {
		for _, raw := range partition.Records {
			if topics.HasEvent(raw) {
				raws = append(raws, raw)
			} else if replayed, found := deadletter.ReplayedRecord(raw, w.sink.Name); found {
				raws = append(raws, replayed)
			}
		}
	}
	return raws
}

func (w sinkWorker[E]) decode(raws []*kgo.Record) (records []Record[E], dead []*kgo.Record) {
	for _, raw := range raws {
		record, err := w.sink.Input.decodeInput(w.consumer.p, raw, w.sink.Validate)
		if err != nil {
			dead = append(dead, w.consumer.deadLetters.OfRecord(raw, err))
		} else {
			records = append(records, record)
		}
	}
	return records, dead
}

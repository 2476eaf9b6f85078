package pipeline

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"
)

// Stage is a consumer with state and timers, which are kept in Redis per partition.
//
// All that Handle does through the batch's [Tx] is saved in one step with the input offset, and only then are
// its outputs produced. So each record changes the state once, no output is lost, and a stalled former owner
// of the partition cannot undo its successor's work. Outputs may be produced twice; a Stage that reads them
// skips the duplicates.
type Stage[E proto.Message] struct {
	// Name names the consumer group and the state in Redis, so it must never change.
	// Processes that run a Stage of the same name share its work.
	Name  string
	Input Topic[E]
	// Validate, if set, sends the events that it refuses to the dead-letter topic.
	Validate func(E) error
	// RelativeTimers says that timers measure waits rather than mark times of day. When the clock
	// steps back they move with it, so that the step does not lengthen the waits.
	RelativeTimers bool
	// Handle runs concurrently for different partitions. After an error, its Tx is dropped and it gets
	// the batch again, so anything else that it does must be idempotent. After a panic it gets ever smaller
	// parts of the batch, until the record or timer at fault is found and sent to the dead-letter topic.
	Handle func(ctx context.Context, batch *Batch[E]) error
	// Recovery may be left out.
	Recovery Recovery
	// Sweeps clean up the stage's tables periodically, one after another. See [Table.Sweep].
	Sweeps []Sweep
}

// Batch is some records and timers of one partition.
type Batch[E proto.Message] struct {
	// Records are in order.
	Records []Record[E]
	// Timers are the keys of the timers that are due. Each fires once, unless it is set again.
	// No timer fires before the records that were produced ahead of its time.
	Timers []string
	// Now is when the batch was taken.
	Now time.Time
	Tx  *Tx
	// Lease lets work that outlives the batch ask whether this process still owns the partition.
	Lease *Lease
}

// Run consumes until ctx ends, then finishes the current batch and returns nil.
// It returns an error if the stage's state in Redis is missing, is corrupt or belongs with another broker.
func (s Stage[E]) Run(ctx context.Context, p *Pipeline) error {
	c := p.newConsumer(s.Name, s.Input.Name())
	return c.run(ctx, func() worker {
		return c.withVerification(withSweeps(newStageWorker(s, c)))
	})
}

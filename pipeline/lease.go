package pipeline

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pricetide/pricetide/internal/base/retry"
	"github.com/pricetide/pricetide/internal/base/topics"
)

// Lease is one unbroken period in which this process owns a partition of a Stage. It is safe for concurrent use.
//
// A Stage needs it only for work that goes on after its batch, such as sending a message in the background:
// that work must stop once another process may have taken the partition over.
type Lease struct {
	consumer  *consumer
	partition int32
	term      int
	began     time.Time
	revoked   atomic.Bool
	// backlogEnd is where the partition's input ended when the lease began.
	backlogEnd int64
	// nextOffset is the first offset that has been in no batch so far, counting the current batch.
	nextOffset atomic.Int64
	// awaited holds the stages that Await has seen catch up.
	awaited sync.Map
}

// Held reports whether the partition is still this process's. Once false, it stays so: a partition
// that comes back has a new lease.
func (l *Lease) Held() bool {
	term, isOngoing := l.consumer.membership.currentTerm()
	return isOngoing && term == l.term && !l.revoked.Load()
}

// Age gives how long ago the lease began.
func (l *Lease) Age() time.Duration { return time.Since(l.began) }

// CaughtUp reports whether the stage has come to the end of what its input held when the lease began.
// Until then, a later record may show that an earlier owner has already done what the state calls for.
func (l *Lease) CaughtUp() bool { return l.nextOffset.Load() >= l.backlogEnd }

// Await returns once another Stage, which reads the named topic, has saved its work on every record that is now
// in the lease's partition. It waits only the first time in each lease. That is enough for a stage to rely
// on the other's state after both have rewound.
func (l *Lease) Await(ctx context.Context, stage, topic string) error {
	if _, done := l.awaited.Load(stage); done {
		return nil
	}
	p := l.consumer.p
	topic = p.broker.FullName(topic)
	starts, ends, err := p.broker.ListBounds(ctx, topic)
	if err != nil {
		return err
	}
	end, err := topics.OffsetOf(ends, topic, l.partition)
	if err != nil {
		return err
	}
	hasRecords := starts[topic][l.partition].Offset < end
	for hasRecords {
		other, _, err := p.storage(stage, l.partition).Load(ctx)
		if err != nil {
			return err
		}
		if other.Checkpoint.GetOffset() >= end {
			break
		}
		if err := retry.Sleep(ctx, awaitInterval); err != nil {
			return fmt.Errorf("wait for the %s stage: %w", stage, err)
		}
	}
	l.awaited.Store(stage, true)
	return nil
}

// leases holds the leases of one session, by partition.
type leases map[int32]*Lease

// of gives a partition's lease, which is new if the last one has ended.
func (l leases) of(pt *partition) *Lease {
	if lease := l[pt.id]; lease != nil && lease.Held() {
		return lease
	}
	term, _ := pt.consumer.membership.currentTerm()
	l[pt.id] = &Lease{consumer: pt.consumer, partition: pt.id, term: term, began: time.Now(), backlogEnd: pt.end}
	return l[pt.id]
}

func (l leases) revoke(partition int32) {
	if lease := l[partition]; lease != nil {
		lease.revoked.Store(true)
		delete(l, partition)
	}
}

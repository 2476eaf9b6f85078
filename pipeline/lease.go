package pipeline

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/pricetide/pricetide/internal/base/retry"
)

// Lease is one unbroken stretch in which this process owns a partition of a Stage. It is safe for concurrent use.
type Lease struct {
	consumer  *consumer
	partition int32
	term      int
	began     time.Time
	revoked   atomic.Bool
	// backlogEnd is where the partition's input ended when the lease began.
	backlogEnd int64
	// read is the offset below which every record has been in a batch, or is in the one in hand.
	read atomic.Int64
	// awaited holds the stages that Await has seen catch up.
	awaited sync.Map
}

// Held reports whether the partition is still this process's. Once false, it stays so: a partition
// that comes back has a new lease.
func (l *Lease) Held() bool {
	term, lasts := l.consumer.membership.currentTerm()
	return lasts && term == l.term && !l.revoked.Load()
}

// Age gives how long ago the lease began.
func (l *Lease) Age() time.Duration { return time.Since(l.began) }

// CaughtUp reports whether the stage has come to the end of what its input held when the lease began.
// Until then, a later record may show that an earlier owner has already done what the state calls for.
func (l *Lease) CaughtUp() bool { return l.read.Load() >= l.backlogEnd }

// Await returns once another Stage has saved its work on all that the same partition of its input holds.
// It waits once for each lease, so that a stage can rely on the other's state after both have rewound.
func (l *Lease) Await(ctx context.Context, stage, topic string) error {
	if _, done := l.awaited.Load(stage); done {
		return nil
	}
	p := l.consumer.p
	topic = p.opts.TopicPrefix + topic
	starts, ends, err := p.listBounds(ctx, topic)
	if err != nil {
		return err
	}
	end, err := offsetOf(ends, topic, l.partition)
	if err != nil {
		return err
	}
	for starts[topic][l.partition].Offset < end {
		other, _, err := newStore(p, stage, l.partition).load(ctx)
		if err != nil {
			return err
		}
		if other.checkpoint.GetOffset() >= end {
			break
		}
		if err := retry.Sleep(ctx, awaitInterval); err != nil {
			return fmt.Errorf("wait for the %s stage: %w", stage, err)
		}
	}
	l.awaited.Store(stage, true)
	return nil
}

// leases are those of one session. The zero value has none.
type leases struct{ byPartition map[int32]*Lease }

// of gives a partition's lease, which is new if the last one has ended.
func (l *leases) of(pt *partition) *Lease {
	if lease := l.byPartition[pt.id]; lease != nil && lease.Held() {
		return lease
	}
	if l.byPartition == nil {
		l.byPartition = map[int32]*Lease{}
	}
	term, _ := pt.consumer.membership.currentTerm()
	l.byPartition[pt.id] = &Lease{
		consumer: pt.consumer, partition: pt.id, term: term, began: time.Now(), backlogEnd: pt.end,
	}
	return l.byPartition[pt.id]
}

func (l *leases) revoke(partition int32) {
	if lease := l.byPartition[partition]; lease != nil {
		lease.revoked.Store(true)
		delete(l.byPartition, partition)
	}
}

// membership counts the unbroken terms in which a process surely belongs to a stage's group. A process that was
// frozen or cut off learns late that its partitions have moved, so a silence ends a term just as leaving does.
type membership struct {
	mu      sync.Mutex
	term    int
	heardAt time.Time
}

// OnBrokerE2E notes each answer of the group's coordinator.
func (m *membership) OnBrokerE2E(_ kgo.BrokerMetadata, key int16, exchange kgo.BrokerE2E) {
	if (key != kmsg.Heartbeat.Int16() && key != kmsg.SyncGroup.Int16()) || exchange.Err() != nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.isSilent() {
		m.term++
	}
	m.heardAt = time.Now()
}

// currentTerm also reports whether that term still lasts.
func (m *membership) currentTerm() (term int, lasts bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.term, !m.isSilent()
}

func (m *membership) isSilent() bool { return time.Since(m.heardAt) >= sessionTimeout }

func (m *membership) end() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.term++
}

package pipeline

import (
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// membership numbers the terms, or unbroken periods, in which this process is certainly in a stage's consumer group.
// A term ends when the process leaves the group. It also ends when the coordinator is silent for sessionTimeout,
// because a process that was frozen or cut off learns only later that its partitions have moved.
type membership struct {
	mu      sync.Mutex
	term    int
	heardAt time.Time
}

// OnBrokerE2E is a hook of the Kafka client. It notes each answer of the group's coordinator.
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

func (m *membership) currentTerm() (term int, isOngoing bool) {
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

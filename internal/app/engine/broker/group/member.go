package group

import (
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// member is one consumer in a group. Its methods need the coordinator's lock to be held.
type member struct {
	id         string
	instanceID *string
	protocols  []kmsg.JoinGroupRequestProtocol
	assignment []byte

	sessionTimeout, rebalanceTimeout time.Duration
	session                          *time.Timer
	lastSeen                         time.Time

	// waiting receives the outcome of the join or sync that the member is waiting for. It is nil if there is none.
	waiting chan<- *kerr.Error
	// joinResponse is set while the member waits for a join.
	joinResponse *kmsg.JoinGroupResponse
}

func (m *member) isJoining() bool { return m.joinResponse != nil }

func (m *member) supports(protocol string) bool {
	return slices.ContainsFunc(m.protocols, func(p kmsg.JoinGroupRequestProtocol) bool { return p.Name == protocol })
}

func (m *member) metadata(protocol string) []byte {
	for _, p := range m.protocols {
		if p.Name == protocol {
			return p.Metadata
		}
	}
	return nil
}

func (m *member) renewSession() {
	m.lastSeen = time.Now()
	m.session.Reset(m.sessionTimeout)
}

// answer ends the member's wait, if it is waiting. A nil refusal means success.
func (m *member) answer(refusal *kerr.Error) {
	if m.waiting == nil {
		return
	}
	m.waiting <- refusal
	m.waiting = nil
	m.joinResponse = nil
	m.renewSession()
}

// dismiss ends the wait and the session of a member that is leaving its group.
func (m *member) dismiss(cause *kerr.Error) {
	m.answer(cause)
	m.session.Stop()
}

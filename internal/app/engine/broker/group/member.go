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
	heardAt                          time.Time

	// waiting takes the outcome of the join or sync that the member is waiting for, if any.
	waiting chan<- *kerr.Error
	// joinResponse is set while that is a join.
	joinResponse *kmsg.JoinGroupResponse
}

func (m *member) isJoining() bool { return m.joinResponse != nil }

func (m *member) knows(protocol string) bool {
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
	m.heardAt = time.Now()
	m.session.Reset(m.sessionTimeout)
}

// answer ends the member's wait, if it is waiting. No refusal means success.
func (m *member) answer(refusal *kerr.Error) {
	if m.waiting == nil {
		return
	}
	m.waiting <- refusal
	m.waiting, m.joinResponse = nil, nil
	m.renewSession()
}

func (m *member) dismiss(cause *kerr.Error) {
	m.answer(cause)
	m.session.Stop()
}

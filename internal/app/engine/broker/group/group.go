package group

import (
	"crypto/rand"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// state is the step that a group is at, under Kafka's name for it.
type state string

const (
	joining state = "PreparingRebalance"
	syncing state = "CompletingRebalance"
	stable  state = "Stable"
)

// group is a consumer group. Its methods need the coordinator's lock to be held.
type group struct {
	coordinator *Coordinator
	name        string

	state                  state
	generation             int32
	protocolType, protocol string
	// members are in the order that they first joined. The first is the leader.
	members []*member
	// deadline ends the wait for members that are slow to join or to sync.
	deadline *time.Timer
}

// admit returns the member that a join comes from, which it adds if it is new.
func (g *group) admit(req *kmsg.JoinGroupRequest) (*member, *kerr.Error) {
	if req.SessionTimeoutMillis <= 0 {
		return nil, kerr.InvalidSessionTimeout
	}
	m := g.instance(req.InstanceID)
	if req.MemberID != "" {
		var refusal *kerr.Error
		m, refusal = g.member(req.MemberID, req.InstanceID)
		if refusal != nil {
			return nil, refusal
		}
	}
	others := slices.DeleteFunc(slices.Clone(g.members), func(other *member) bool { return other == m })
	if sharedProtocol(req.Protocols, others) == "" || (len(others) > 0 && req.ProtocolType != g.protocolType) {
		return nil, kerr.InconsistentGroupProtocol
	}
	if req.MemberID == "" {
		// A static member that has restarted replaces its old membership, without waiting for a timeout.
		if m != nil {
			m.dismiss(kerr.FencedInstanceID)
		}
		m = &member{id: rand.Text(), instanceID: req.InstanceID}
		g.members = append(others, m) //nolint:gocritic // Others is a copy of members.
	}
	g.protocolType = req.ProtocolType
	m.protocols = req.Protocols
	m.sessionTimeout = time.Duration(req.SessionTimeoutMillis) * time.Millisecond
	m.rebalanceTimeout = time.Duration(req.RebalanceTimeoutMillis) * time.Millisecond
	if m.session == nil {
		m.session = time.AfterFunc(m.sessionTimeout, func() { g.expire(m) })
	}
	m.renewSession()
	return m, nil
}

// sharedProtocol returns the first of some protocols that all members support, or "".
func sharedProtocol(protocols []kmsg.JoinGroupRequestProtocol, members []*member) string {
	for _, protocol := range protocols {
		if !slices.ContainsFunc(members, func(m *member) bool { return !m.supports(protocol.Name) }) {
			return protocol.Name
		}
	}
	return ""
}

func (g *group) member(id string, instanceID *string) (*member, *kerr.Error) {
	for _, m := range g.members {
		if m.id == id {
			return m, nil
		}
	}
	if g.instance(instanceID) != nil {
		return nil, kerr.FencedInstanceID
	}
	return nil, kerr.UnknownMemberID
}

// instance returns the static member with a name, or nil.
func (g *group) instance(instanceID *string) *member {
	for _, m := range g.members {
		if instanceID != nil && m.instanceID != nil && *m.instanceID == *instanceID {
			return m
		}
	}
	return nil
}

// rebalance has all members join again, and begins the next generation once they have.
func (g *group) rebalance() {
	if g.state != joining {
		for _, m := range g.members {
			if !m.isJoining() {
				m.answer(kerr.RebalanceInProgress)
			}
		}
		g.enter(joining)
	}
	if slices.ContainsFunc(g.members, func(m *member) bool { return !m.isJoining() }) {
		return
	}
	leader := g.members[0]
	g.generation++
	g.protocol = sharedProtocol(leader.protocols, g.members)
	for _, m := range g.members {
		leader.joinResponse.Members = append(leader.joinResponse.Members, kmsg.JoinGroupResponseMember{
			MemberID: m.id, InstanceID: m.instanceID, ProtocolMetadata: m.metadata(g.protocol),
		})
	}
	for _, m := range g.members {
		resp := m.joinResponse
		resp.Generation = g.generation
		resp.LeaderID = leader.id
		resp.MemberID = m.id
		resp.ProtocolType = new(g.protocolType)
		resp.Protocol = new(g.protocol)
		m.assignment = nil
		m.answer(nil)
	}
	g.enter(syncing)
}

// sync answers a member at once if its assignment is known. The leader's request brings the assignments.
func (g *group) sync(m *member, assignments []kmsg.SyncGroupRequestGroupAssignment, synced chan<- *kerr.Error) {
	if g.state == joining {
		synced <- kerr.RebalanceInProgress
		return
	}
	m.answer(kerr.RebalanceInProgress)
	m.waiting = synced
	if g.state == syncing && m == g.members[0] {
		for _, assignment := range assignments {
			if assignee, refusal := g.member(assignment.MemberID, nil); refusal == nil {
				assignee.assignment = assignment.MemberAssignment
			}
		}
		g.enter(stable)
	}
	if g.state == stable {
		for _, m := range g.members {
			m.answer(nil)
		}
	}
}

// enter moves to a state. Unless the state is stable, members that do not join or sync in time are removed.
func (g *group) enter(next state) {
	g.state = next
	if g.deadline != nil {
		g.deadline.Stop()
		g.deadline = nil
	}
	if next == stable {
		return
	}
	var timeout time.Duration
	for _, m := range g.members {
		timeout = max(timeout, m.rebalanceTimeout)
	}
	var deadline *time.Timer
	deadline = time.AfterFunc(timeout, func() {
		g.coordinator.mu.Lock()
		defer g.coordinator.mu.Unlock()
		if g.deadline != deadline {
			return
		}
		late := slices.DeleteFunc(slices.Clone(g.members), func(m *member) bool { return m.waiting != nil })
		for _, m := range late {
			g.remove(m)
		}
	})
	g.deadline = deadline
}

// expire removes a member whose session has run out. A member that waits for an answer
// cannot send heartbeats, so it stays.
func (g *group) expire(m *member) {
	g.coordinator.mu.Lock()
	defer g.coordinator.mu.Unlock()
	if m.waiting == nil && time.Since(m.lastSeen) >= m.sessionTimeout {
		g.remove(m)
	}
}

// remove takes a member out and rebalances the rest. The group is deleted with its last member.
func (g *group) remove(m *member) {
	at := slices.Index(g.members, m)
	if at < 0 {
		return
	}
	m.dismiss(kerr.UnknownMemberID)
	g.members = slices.Delete(g.members, at, at+1)
	if len(g.members) > 0 {
		g.rebalance()
		return
	}
	g.enter(stable)
	delete(g.coordinator.groups, g.name)
}

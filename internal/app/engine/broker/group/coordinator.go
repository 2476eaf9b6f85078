// Package group keeps the membership of consumer groups, by Kafka's classic protocol.
//
// Members join, the first of them assigns the partitions, and all fetch their assignment by a sync. A member that
// joins, leaves or falls silent starts this again. Membership is kept in memory only: after a restart of the broker
// every member is unknown, and so joins anew.
package group

import (
	"context"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Coordinator holds the groups that have members. Its zero value is ready, and it is safe for concurrent use.
type Coordinator struct {
	mu     sync.Mutex
	groups map[string]*group
}

// Identity is who a request says that it comes from.
type Identity struct {
	Group, MemberID string
	// InstanceID is set by a static member, which keeps its name over restarts.
	InstanceID *string
	Generation int32
}

// Join answers once every member has joined, or the rebalance has run out of time.
// If ctx ends first, the client has gone, and the member is removed.
func (c *Coordinator) Join(ctx context.Context, req *kmsg.JoinGroupRequest, resp *kmsg.JoinGroupResponse) {
	joined := make(chan *kerr.Error, 1)
	g, m, refusal := c.beginJoin(req, resp, joined)
	if refusal == nil {
		select {
		case refusal = <-joined:
		case <-ctx.Done():
			c.mu.Lock()
			g.remove(m)
			c.mu.Unlock()
			refusal = kerr.CoordinatorNotAvailable
		}
	}
	resp.ErrorCode = codeOf(refusal)
}

// beginJoin adds the member and starts a rebalance, whose outcome is sent to joined.
func (c *Coordinator) beginJoin(
	req *kmsg.JoinGroupRequest, resp *kmsg.JoinGroupResponse, joined chan<- *kerr.Error,
) (*group, *member, *kerr.Error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	g := c.groups[req.Group]
	if g == nil {
		g = &group{coordinator: c, name: req.Group}
	}
	m, refusal := g.admit(req)
	if refusal != nil {
		return nil, nil, refusal
	}
	if c.groups == nil {
		c.groups = map[string]*group{}
	}
	c.groups[req.Group] = g
	m.answer(kerr.RebalanceInProgress)
	m.waiting = joined
	m.joinResponse = resp
	g.rebalance()
	return g, m, nil
}

// Sync answers with a member's assignment, once the leader has sent everyone's.
func (c *Coordinator) Sync(ctx context.Context, req *kmsg.SyncGroupRequest, resp *kmsg.SyncGroupResponse) {
	synced := make(chan *kerr.Error, 1)
	c.mu.Lock()
	g, m, refusal := c.find(Identity{req.Group, req.MemberID, req.InstanceID, req.Generation})
	if refusal == nil {
		resp.ProtocolType = new(g.protocolType)
		resp.Protocol = new(g.protocol)
		g.sync(m, req.GroupAssignment, synced)
	}
	c.mu.Unlock()

	if refusal == nil {
		select {
		case refusal = <-synced:
		case <-ctx.Done():
			refusal = kerr.CoordinatorNotAvailable
		}
	}
	resp.ErrorCode = codeOf(refusal)
	if refusal == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		resp.MemberAssignment = m.assignment
	}
}

// Heartbeat keeps a member in its group. The code that it returns says whether the member has to join again.
func (c *Coordinator) Heartbeat(from Identity) (errorCode int16) {
	c.mu.Lock()
	defer c.mu.Unlock()
	g, _, refusal := c.find(from)
	if refusal == nil && g.state == joining {
		refusal = kerr.RebalanceInProgress
	}
	return codeOf(refusal)
}

// Leave removes a member, which is named by either of its ids.
func (c *Coordinator) Leave(from Identity) (errorCode int16) {
	c.mu.Lock()
	defer c.mu.Unlock()
	g := c.groups[from.Group]
	if g == nil {
		return kerr.UnknownMemberID.Code
	}
	if static := g.instance(from.InstanceID); static != nil && from.MemberID == "" {
		from.MemberID = static.id
	}
	m, refusal := g.member(from.MemberID, from.InstanceID)
	if refusal == nil {
		g.remove(m)
	}
	return codeOf(refusal)
}

// CheckCommit returns zero if the sender may commit offsets: it is a current member, or the group has none.
func (c *Coordinator) CheckCommit(from Identity) (errorCode int16) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if from.Generation < 0 && c.groups[from.Group] == nil {
		return 0
	}
	g, _, refusal := c.find(from)
	if refusal == nil && g.state == syncing {
		refusal = kerr.RebalanceInProgress
	}
	return codeOf(refusal)
}

// Names lists the groups that have members.
func (c *Coordinator) Names() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	names := make([]string, 0, len(c.groups))
	for name := range c.groups {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

// Describe returns a group's state and members.
func (c *Coordinator) Describe(name string) kmsg.DescribeGroupsResponseGroup {
	c.mu.Lock()
	defer c.mu.Unlock()
	described := kmsg.NewDescribeGroupsResponseGroup()
	described.Group = name
	described.State = "Empty"
	described.ProtocolType = "consumer"
	g := c.groups[name]
	if g == nil {
		return described
	}
	described.State = string(g.state)
	described.ProtocolType = g.protocolType
	described.Protocol = g.protocol
	for _, m := range g.members {
		described.Members = append(described.Members, kmsg.DescribeGroupsResponseGroupMember{
			MemberID:         m.id,
			InstanceID:       m.instanceID,
			ProtocolMetadata: m.metadata(g.protocol),
			MemberAssignment: m.assignment,
		})
	}
	return described
}

// find returns the member of the current generation that a request comes from, and notes that it is alive.
func (c *Coordinator) find(from Identity) (*group, *member, *kerr.Error) {
	g := c.groups[from.Group]
	if g == nil {
		return nil, nil, kerr.UnknownMemberID
	}
	m, refusal := g.member(from.MemberID, from.InstanceID)
	if refusal != nil {
		return nil, nil, refusal
	}
	if from.Generation != g.generation {
		return nil, nil, kerr.IllegalGeneration
	}
	m.renewSession()
	return g, m, nil
}

func codeOf(refusal *kerr.Error) int16 {
	if refusal == nil {
		return 0
	}
	return refusal.Code
}

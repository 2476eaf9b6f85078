package broker

import (
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/pricetide/pricetide/internal/app/engine/broker/group"
)

func (c *connection) findCoordinator(
	_ context.Context, _ *kmsg.FindCoordinatorRequest, resp *kmsg.FindCoordinatorResponse,
) {
	resp.NodeID = nodeID
	resp.Host, resp.Port = c.address()
}

func (c *connection) joinGroup(ctx context.Context, req *kmsg.JoinGroupRequest, resp *kmsg.JoinGroupResponse) {
	if req.Version == 0 {
		req.RebalanceTimeoutMillis = req.SessionTimeoutMillis
	}
	resp.Protocol = new("") // Older versions have no way to say that there is none.
	c.groups.Join(ctx, req, resp)
}

func (c *connection) syncGroup(ctx context.Context, req *kmsg.SyncGroupRequest, resp *kmsg.SyncGroupResponse) {
	c.groups.Sync(ctx, req, resp)
}

func (c *connection) heartbeat(_ context.Context, req *kmsg.HeartbeatRequest, resp *kmsg.HeartbeatResponse) {
	resp.ErrorCode = c.groups.Heartbeat(group.Identity{
		Group: req.Group, MemberID: req.MemberID, InstanceID: req.InstanceID, Generation: req.Generation,
	})
}

func (c *connection) leaveGroup(_ context.Context, req *kmsg.LeaveGroupRequest, resp *kmsg.LeaveGroupResponse) {
	// Older versions name one member, and newer ones a list.
	if req.MemberID != "" {
		resp.ErrorCode = c.groups.Leave(group.Identity{Group: req.Group, MemberID: req.MemberID})
	}
	for _, m := range req.Members {
		code := c.groups.Leave(group.Identity{Group: req.Group, MemberID: m.MemberID, InstanceID: m.InstanceID})
		resp.Members = append(resp.Members, kmsg.LeaveGroupResponseMember{
			MemberID: m.MemberID, InstanceID: m.InstanceID, ErrorCode: code,
		})
	}
}

// groupNames lists the groups that have members or committed offsets.
func (b *broker) groupNames() []string {
	names := b.groups.Names()
	for key := range b.offsets.all() {
		names = append(names, key.group)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (c *connection) listGroups(_ context.Context, _ *kmsg.ListGroupsRequest, resp *kmsg.ListGroupsResponse) {
	for _, name := range c.groupNames() {
		protocolType := c.groups.Describe(name).ProtocolType
		resp.Groups = append(resp.Groups, kmsg.ListGroupsResponseGroup{Group: name, ProtocolType: protocolType})
	}
}

func (c *connection) describeGroups(
	_ context.Context, req *kmsg.DescribeGroupsRequest, resp *kmsg.DescribeGroupsResponse,
) {
	known := c.groupNames()
	for _, name := range req.Groups {
		described := c.groups.Describe(name)
		if !slices.Contains(known, name) {
			described.State = "Dead"
			described.ProtocolType = ""
		}
		resp.Groups = append(resp.Groups, described)
	}
}

func (c *connection) deleteGroups(_ context.Context, req *kmsg.DeleteGroupsRequest, resp *kmsg.DeleteGroupsResponse) {
	for _, name := range req.Groups {
		var err error
		switch {
		case slices.Contains(c.groups.Names(), name):
			err = kerr.NonEmptyGroup
		case !slices.Contains(c.groupNames(), name):
			err = kerr.GroupIDNotFound
		default:
			err = c.offsets.forget(func(key commitKey) bool { return key.group == name })
		}
		resp.Groups = append(resp.Groups, kmsg.DeleteGroupsResponseGroup{Group: name, ErrorCode: c.errorCode(err)})
	}
}

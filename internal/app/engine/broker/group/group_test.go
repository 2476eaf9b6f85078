package group_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/pricetide/pricetide/internal/app/engine/broker/group"
)

const (
	sessionTimeout   = 6 * time.Second
	rebalanceTimeout = 15 * time.Second
)

// consumer speaks to a coordinator as a client does. The tests run on virtual time.
type consumer struct {
	group.Identity

	t           *testing.T
	coordinator *group.Coordinator
	protocol    string
	joined      *kmsg.JoinGroupResponse
}

func newConsumer(t *testing.T, coordinator *group.Coordinator, instance *string) *consumer {
	return &consumer{Identity: group.Identity{Group: "g", InstanceID: instance}, t: t, coordinator: coordinator, protocol: "range"}
}

// join sends a join, and returns when it has been answered or has to wait.
func (c *consumer) join(ctx context.Context) {
	c.joined = nil
	go func() {
		resp := &kmsg.JoinGroupResponse{}
		c.coordinator.Join(ctx, &kmsg.JoinGroupRequest{
			Group: c.Group, MemberID: c.MemberID, InstanceID: c.InstanceID, ProtocolType: "consumer",
			SessionTimeoutMillis:   int32(sessionTimeout.Milliseconds()),
			RebalanceTimeoutMillis: int32(rebalanceTimeout.Milliseconds()),
			Protocols:              []kmsg.JoinGroupRequestProtocol{{Name: c.protocol}},
		}, resp)
		c.joined, c.MemberID, c.Generation = resp, resp.MemberID, resp.Generation
	}()
	synctest.Wait()
}

// sync gives the consumer's share. A leader gives each member its own id as its share.
func (c *consumer) sync() string {
	c.t.Helper()
	synctest.Wait()
	if c.joined == nil || c.joined.ErrorCode != 0 {
		c.t.Fatalf("the join was answered with %+v", c.joined)
	}
	req := &kmsg.SyncGroupRequest{Group: c.Group, MemberID: c.MemberID, InstanceID: c.InstanceID, Generation: c.Generation}
	for _, m := range c.joined.Members {
		req.GroupAssignment = append(req.GroupAssignment, kmsg.SyncGroupRequestGroupAssignment{
			MemberID: m.MemberID, MemberAssignment: []byte(m.MemberID),
		})
	}
	var resp kmsg.SyncGroupResponse
	c.coordinator.Sync(c.t.Context(), req, &resp)
	return string(resp.MemberAssignment)
}

func (c *consumer) expectAssignment() {
	c.t.Helper()
	if share := c.sync(); share != c.MemberID {
		c.t.Fatalf("member %s got the share %q", c.MemberID, share)
	}
}

func (c *consumer) expectHeartbeat(want error) {
	c.t.Helper()
	if got := kerr.ErrorForCode(c.coordinator.Heartbeat(c.Identity)); got != want { //nolint:errorlint // Codes are not wrapped.
		c.t.Fatalf("a heartbeat gave %v, want %v", got, want)
	}
}

// withMember runs a test on a group that has one settled member.
func withMember(t *testing.T, instance *string, test func(t *testing.T, first *consumer)) {
	synctest.Test(t, func(t *testing.T) {
		first := newConsumer(t, &group.Coordinator{}, instance)
		first.join(t.Context())
		first.expectAssignment()
		test(t, first)
	})
}

func TestMembersShareTheWork(t *testing.T) {
	withMember(t, nil, func(t *testing.T, first *consumer) {
		second, before := newConsumer(t, first.coordinator, nil), first.Identity
		second.join(t.Context())
		first.expectHeartbeat(kerr.RebalanceInProgress)
		if code := first.coordinator.CheckCommit(before); code != 0 {
			t.Errorf("a last commit before the rebalance gave code %d", code)
		}
		first.join(t.Context())
		first.expectAssignment()
		second.expectAssignment()
		if code := first.coordinator.CheckCommit(before); code != kerr.IllegalGeneration.Code {
			t.Errorf("a commit from the last generation gave code %d", code)
		}

		first.coordinator.Leave(first.Identity)
		second.expectHeartbeat(kerr.RebalanceInProgress)
		second.join(t.Context())
		second.expectAssignment()
	})
}

func TestRestartedStaticMemberTakesOverAtOnce(t *testing.T) {
	withMember(t, new("up"), func(t *testing.T, old *consumer) {
		// Each start is killed at another step, which must not hold up the next.
		for _, isKilledBeforeSync := range []bool{true, false, true, false} {
			restarted := newConsumer(t, old.coordinator, new("up"))
			restarted.protocol = old.protocol + "+"
			restarted.join(t.Context())
			old.expectHeartbeat(kerr.FencedInstanceID)
			if !isKilledBeforeSync {
				restarted.expectAssignment()
			}
			old = restarted
		}
		time.Sleep(sessionTimeout - time.Second)
		old.expectHeartbeat(nil)
	})
}

func TestSilentMemberIsRemoved(t *testing.T) {
	withMember(t, new("up"), func(t *testing.T, silent *consumer) {
		second := newConsumer(t, silent.coordinator, nil)
		second.join(t.Context())
		time.Sleep(sessionTimeout)
		second.expectAssignment()
		silent.expectHeartbeat(kerr.UnknownMemberID)

		time.Sleep(sessionTimeout)
		synctest.Wait()
		if names := silent.coordinator.Names(); len(names) > 0 {
			t.Errorf("groups %v outlive their members", names)
		}
	})
}

func TestMemberThatNeverJoinsAgainIsRemoved(t *testing.T) {
	withMember(t, nil, func(t *testing.T, stuck *consumer) {
		second := newConsumer(t, stuck.coordinator, nil)
		second.join(t.Context())
		for range rebalanceTimeout / time.Second {
			stuck.expectHeartbeat(kerr.RebalanceInProgress)
			time.Sleep(time.Second)
		}
		second.expectAssignment()
		stuck.expectHeartbeat(kerr.UnknownMemberID)
	})
}

func TestClientThatHangsUpWhileJoiningIsNotWaitedFor(t *testing.T) {
	withMember(t, nil, func(t *testing.T, first *consumer) {
		connection, hangUp := context.WithCancel(t.Context())
		newConsumer(t, first.coordinator, nil).join(connection)
		hangUp()
		synctest.Wait()
		first.join(t.Context())
		if len(first.joined.Members) != 1 {
			t.Errorf("the group has %d members, want 1", len(first.joined.Members))
		}
	})
}

func TestMemberWithAnotherProtocolIsRefused(t *testing.T) {
	withMember(t, nil, func(t *testing.T, first *consumer) {
		other := newConsumer(t, first.coordinator, nil)
		other.protocol = "sticky"
		other.join(t.Context())
		if other.joined.ErrorCode != kerr.InconsistentGroupProtocol.Code {
			t.Errorf("the join gave code %d", other.joined.ErrorCode)
		}
		first.expectHeartbeat(nil)
	})
}

package broker

import (
	"context"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/pricetide/pricetide/internal/app/engine/broker/group"
)

// The protocol's values for a partition that has no commit, and for a leader epoch that is unknown.
const (
	noOffset      = -1
	noLeaderEpoch = -1
)

// offsetCommit saves all of a request's offsets, or none.
func (c *connection) offsetCommit(_ context.Context, req *kmsg.OffsetCommitRequest, resp *kmsg.OffsetCommitResponse) {
	code := c.groups.CheckCommit(group.Identity{
		Group: req.Group, MemberID: req.MemberID, InstanceID: req.InstanceID, Generation: req.Generation,
	})
	var commits []commit
	for _, topic := range req.Topics {
		for _, sent := range topic.Partitions {
			if _, err := c.topics.log(partition{topic.Topic, sent.Partition}); err != nil {
				code = c.errorCode(err)
			}
			commits = append(commits, commit{
				Type: commitEntry, Group: req.Group, Topic: topic.Topic, Partition: sent.Partition,
				Offset: sent.Offset, Metadata: sent.Metadata,
			})
		}
	}
	if code == 0 {
		if err := c.offsets.save(commits); err != nil {
			c.warnOfDisk(err)
			code = kerr.CoordinatorNotAvailable.Code // Clients expect no storage error here, and retry this one.
		}
	}
	for _, topic := range req.Topics {
		result := kmsg.OffsetCommitResponseTopic{Topic: topic.Topic}
		for _, sent := range topic.Partitions {
			result.Partitions = append(result.Partitions, kmsg.OffsetCommitResponseTopicPartition{
				Partition: sent.Partition, ErrorCode: code,
			})
		}
		resp.Topics = append(resp.Topics, result)
	}
}

func (c *connection) offsetFetch(_ context.Context, req *kmsg.OffsetFetchRequest, resp *kmsg.OffsetFetchResponse) {
	commits := c.offsets.all()
	wanted := map[string][]int32{}
	for _, topic := range req.Topics {
		wanted[topic.Topic] = topic.Partitions
	}
	for key := range commits {
		if req.Topics == nil && key.group == req.Group {
			wanted[key.topic] = append(wanted[key.topic], key.id)
		}
	}
	for topic, ids := range wanted {
		result := kmsg.OffsetFetchResponseTopic{Topic: topic}
		for _, id := range ids {
			fetched := kmsg.OffsetFetchResponseTopicPartition{
				Partition:   id,
				Offset:      noOffset,
				LeaderEpoch: noLeaderEpoch,
			}
			if found, exists := commits[commitKey{req.Group, partition{topic, id}}]; exists {
				fetched.Offset = found.Offset
				fetched.Metadata = found.Metadata
			}
			result.Partitions = append(result.Partitions, fetched)
		}
		resp.Topics = append(resp.Topics, result)
	}
}

package broker

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// useDefaultPartitions is the number of partitions by which a client leaves the choice to the broker.
const useDefaultPartitions = -1

func (c *connection) metadata(_ context.Context, req *kmsg.MetadataRequest, resp *kmsg.MetadataResponse) {
	host, port := c.address()
	resp.Brokers = []kmsg.MetadataResponseBroker{{NodeID: nodeID, Host: host, Port: port}}
	resp.ClusterID = &c.ClusterID
	resp.ControllerID = nodeID
	topics := c.topics.all()
	if req.Topics == nil {
		for _, t := range topics {
			resp.Topics = append(resp.Topics, t.metadata())
		}
	}
	for _, wanted := range req.Topics {
		at := slices.IndexFunc(topics, func(t topic) bool {
			return bytes.Equal(t.ID, wanted.TopicID[:]) || (wanted.Topic != nil && *wanted.Topic == t.Name)
		})
		if at >= 0 {
			resp.Topics = append(resp.Topics, topics[at].metadata())
			continue
		}
		unknown := kmsg.NewMetadataResponseTopic()
		unknown.Topic = wanted.Topic
		unknown.TopicID = wanted.TopicID
		unknown.ErrorCode = kerr.UnknownTopicOrPartition.Code
		resp.Topics = append(resp.Topics, unknown)
	}
}

func (t topic) metadata() kmsg.MetadataResponseTopic {
	described := kmsg.NewMetadataResponseTopic()
	described.Topic = &t.Name
	described.TopicID = [topicIDBytes]byte(t.ID)
	for id := range t.Partitions {
		described.Partitions = append(described.Partitions, kmsg.MetadataResponseTopicPartition{
			Partition: id, Leader: nodeID, Replicas: []int32{nodeID}, ISR: []int32{nodeID},
		})
	}
	return described
}

func (c *connection) createTopics(_ context.Context, req *kmsg.CreateTopicsRequest, resp *kmsg.CreateTopicsResponse) {
	for _, wanted := range req.Topics {
		t := topic{Name: wanted.Topic, Partitions: wanted.NumPartitions, Configs: topicConfig{}}
		if t.Partitions == useDefaultPartitions {
			t.Partitions = 1
		}
		for _, setting := range wanted.Configs {
			if setting.Value != nil {
				t.Configs[setting.Name] = *setting.Value
			}
		}
		err := t.validate()
		if wanted.ReplicationFactor > 1 {
			err = fmt.Errorf("%w: the embedded broker is one node", kerr.InvalidReplicationFactor)
		}
		if err == nil && !req.ValidateOnly {
			t.ID, err = c.topics.create(t)
		}
		result := kmsg.NewCreateTopicsResponseTopic()
		result.Topic = t.Name
		result.ErrorCode = c.errorCode(err)
		result.ErrorMessage = errorMessage(err)
		if err == nil {
			result.NumPartitions = t.Partitions
			result.ReplicationFactor = 1
			copy(result.TopicID[:], t.ID)
		}
		resp.Topics = append(resp.Topics, result)
	}
}

func (c *connection) deleteTopics(_ context.Context, req *kmsg.DeleteTopicsRequest, resp *kmsg.DeleteTopicsResponse) {
	for _, name := range req.TopicNames {
		err := c.offsets.forget(func(key commitKey) bool { return key.topic == name })
		if err == nil {
			err = c.topics.delete(name)
		}
		resp.Topics = append(resp.Topics, kmsg.DeleteTopicsResponseTopic{Topic: &name, ErrorCode: c.errorCode(err)})
	}
}

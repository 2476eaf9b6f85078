package broker

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// brokersChoice is the count of partitions that leaves it to the broker.
const brokersChoice = -1

var errOnlyTopics = fmt.Errorf("%w: only topics have settings here", kerr.InvalidRequest)

func (c *connection) metadata(_ context.Context, req *kmsg.MetadataRequest, resp *kmsg.MetadataResponse) {
	host, port := c.address()
	resp.Brokers = []kmsg.MetadataResponseBroker{{NodeID: nodeID, Host: host, Port: port}}
	resp.ClusterID, resp.ControllerID = &c.ClusterID, nodeID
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
		unknown.Topic, unknown.TopicID, unknown.ErrorCode = wanted.Topic, wanted.TopicID, kerr.UnknownTopicOrPartition.Code
		resp.Topics = append(resp.Topics, unknown)
	}
}

func (t topic) metadata() kmsg.MetadataResponseTopic {
	described := kmsg.NewMetadataResponseTopic()
	described.Topic, described.TopicID = &t.Name, [topicIDBytes]byte(t.ID)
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
		if t.Partitions == brokersChoice {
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
		result.Topic, result.ErrorCode, result.ErrorMessage = t.Name, c.errorCode(err), errorMessage(err)
		if err == nil {
			result.NumPartitions, result.ReplicationFactor = t.Partitions, 1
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

func (c *connection) describeConfigs(
	_ context.Context, req *kmsg.DescribeConfigsRequest, resp *kmsg.DescribeConfigsResponse,
) {
	for _, wanted := range req.Resources {
		t, err := c.topics.get(wanted.ResourceName)
		if wanted.ResourceType != kmsg.ConfigResourceTypeTopic {
			err = errOnlyTopics
		}
		result := kmsg.DescribeConfigsResponseResource{
			ResourceType: wanted.ResourceType, ResourceName: wanted.ResourceName,
			ErrorCode: c.errorCode(err), ErrorMessage: errorMessage(err),
		}
		if err == nil {
			result.Configs = t.Configs.describe(wanted.ConfigNames)
		}
		resp.Resources = append(resp.Resources, result)
	}
}

// describe gives the settings that are named, or all if none is.
func (c topicConfig) describe(names []string) []kmsg.DescribeConfigsResponseResourceConfig {
	var described []kmsg.DescribeConfigsResponseResourceConfig
	all := c.withDefaults()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if len(names) > 0 && !slices.Contains(names, name) {
			continue
		}
		setting := kmsg.DescribeConfigsResponseResourceConfig{
			Name: name, Value: new(all[name]), Source: kmsg.ConfigSourceDynamicTopicConfig,
		}
		if _, isSet := c[name]; !isSet {
			setting.IsDefault, setting.Source = true, kmsg.ConfigSourceDefaultConfig
		}
		described = append(described, setting)
	}
	return described
}

func (c *connection) alterConfigs(
	_ context.Context, req *kmsg.IncrementalAlterConfigsRequest, resp *kmsg.IncrementalAlterConfigsResponse,
) {
	for _, wanted := range req.Resources {
		var err error
		switch {
		case wanted.ResourceType != kmsg.ConfigResourceTypeTopic:
			err = errOnlyTopics
		case req.ValidateOnly:
			err = topicConfig{}.alter(wanted.Configs)
		default:
			err = c.topics.configure(wanted.ResourceName, func(config topicConfig) error { return config.alter(wanted.Configs) })
		}
		resp.Resources = append(resp.Resources, kmsg.IncrementalAlterConfigsResponseResource{
			ResourceType: wanted.ResourceType, ResourceName: wanted.ResourceName,
			ErrorCode: c.errorCode(err), ErrorMessage: errorMessage(err),
		})
	}
}

func (c topicConfig) alter(edits []kmsg.IncrementalAlterConfigsRequestResourceConfig) error {
	for _, edit := range edits {
		switch {
		case edit.Op == kmsg.IncrementalAlterConfigOpSet && edit.Value != nil:
			c[edit.Name] = *edit.Value
		case edit.Op == kmsg.IncrementalAlterConfigOpDelete:
			delete(c, edit.Name)
		default:
			return fmt.Errorf("%w: a setting can only be set or deleted", kerr.InvalidRequest)
		}
	}
	_, err := c.policy()
	return err
}

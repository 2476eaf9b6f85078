package broker

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

var errOnlyTopics = fmt.Errorf("%w: only topics have settings here", kerr.InvalidRequest)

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

// describe returns the settings that are named, or all if none is.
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
			setting.IsDefault = true
			setting.Source = kmsg.ConfigSourceDefaultConfig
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
			edit := func(config topicConfig) error { return config.alter(wanted.Configs) }
			err = c.topics.configure(wanted.ResourceName, edit)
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

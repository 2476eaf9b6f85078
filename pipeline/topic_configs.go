package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	day = 24 * time.Hour
	// tombstoneLife is how far a reader of a compacted topic may lag and still hear of every deletion.
	tombstoneLife = 30 * day
)

// topicConfig is how long a topic keeps what.
type topicConfig struct {
	// retention is zero for a compacted topic.
	retention time.Duration
	// compactAfter is how long compaction leaves a record alone.
	compactAfter time.Duration
}

var topicConfigs = map[string]topicConfig{
	Users.name:        {},
	Watches.name:      {},
	Observations.name: {retention: 3 * day},
	Changes.name:      {retention: 7 * day},
	Prices.name:       {retention: 30 * day},
	// Of an alert that was produced twice, compaction keeps the later copy, which a stage skips as
	// a repeat. So the stage must have had time to read the first.
	Alerts.name:     {compactAfter: day},
	Deliveries.name: {retention: 30 * day},
	DeadLetters:     {retention: 30 * day},
}

// policy gives the config that says what kind of topic this is, and that every broker takes.
func (c topicConfig) policy() map[string]*string {
	if c.retention == 0 {
		return map[string]*string{"cleanup.policy": new("compact")}
	}
	return map[string]*string{"retention.ms": millis(c.retention)}
}

// timing gives the configs that make a broker act on the policy in good time. By default it
// leaves the newest segment alone for a week or two, and compacts only a log that is half obsolete.
func (c topicConfig) timing() map[string]*string {
	if c.retention != 0 {
		return map[string]*string{"segment.ms": millis(day)}
	}
	configs := map[string]*string{
		"segment.ms":            millis(time.Hour),
		"max.compaction.lag.ms": millis(c.compactAfter + time.Hour),
		"delete.retention.ms":   millis(tombstoneLife),
	}
	if c.compactAfter != 0 {
		configs["min.compaction.lag.ms"] = millis(c.compactAfter)
	}
	return configs
}

func millis(duration time.Duration) *string {
	return new(strconv.FormatInt(duration.Milliseconds(), 10))
}

// createTopics makes the missing topics and gives the partition count that all of them share.
func (p *Pipeline) createTopics(ctx context.Context) (int32, error) {
	existing, err := p.admin.ListTopics(ctx)
	if err != nil {
		return 0, fmt.Errorf("reach the broker: %w", err)
	}
	partitions := cmp.Or(int32(len(existing[p.opts.TopicPrefix+Users.name].Partitions)), p.opts.Partitions)
	untimed := map[string]topicConfig{}
	for topic, config := range topicConfigs {
		name := p.opts.TopicPrefix + topic
		if has := int32(len(existing[name].Partitions)); has != 0 && has != partitions {
			return 0, fmt.Errorf("topic %s has %d partitions where %d are expected: state is kept per partition, "+
				"so counts cannot change; if the topic is another program's, set kafka.topic_prefix",
				name, has, partitions)
		}
		if !existing.Has(name) {
			isTimed, err := p.createTopic(ctx, name, partitions, config)
			if err != nil {
				return 0, fmt.Errorf("create topic %s: %w", name, err)
			}
			if isTimed {
				continue
			}
		}
		untimed[name] = config
	}
	if err := p.addTiming(ctx, untimed); err != nil {
		p.Logger().Warn("some topic configs could not be set, so old records may stay longer; "+
			"grant DescribeConfigs and AlterConfigs on the topics, or set them by hand", "cause", err)
	}
	return partitions, nil
}

// createTopic leaves out the timing if the broker refuses it, as hosted ones may.
func (p *Pipeline) createTopic(
	ctx context.Context, name string, partitions int32, config topicConfig,
) (isTimed bool, err error) {
	all := config.policy()
	maps.Copy(all, config.timing())
	_, err = p.admin.CreateTopic(ctx, partitions, p.opts.Replicas, all, name)
	if err == nil {
		return true, nil
	}
	_, err = p.admin.CreateTopic(ctx, partitions, p.opts.Replicas, config.policy(), name)
	if errors.Is(err, kerr.TopicAlreadyExists) {
		return false, nil
	}
	return false, err
}

// addTiming sets the timing configs that topics have no value of their own for.
func (p *Pipeline) addTiming(ctx context.Context, topics map[string]topicConfig) error {
	if len(topics) == 0 {
		return nil
	}
	described, err := p.admin.DescribeTopicConfigs(ctx, slices.Sorted(maps.Keys(topics))...)
	if err != nil {
		return err
	}
	var failures []error
	for _, topic := range described {
		if topic.Err != nil {
			failures = append(failures, fmt.Errorf("describe %s: %w", topic.Name, topic.Err))
			continue
		}
		missing := topics[topic.Name].timing()
		for _, config := range topic.Configs {
			if config.Source == kmsg.ConfigSourceDynamicTopicConfig {
				delete(missing, config.Key)
			}
		}
		// One at a time, so that a config which the broker does not know keeps no other from being set.
		for _, key := range slices.Sorted(maps.Keys(missing)) {
			failures = append(failures, p.setConfig(ctx, topic.Name, key, missing[key]))
		}
	}
	return errors.Join(failures...)
}

func (p *Pipeline) setConfig(ctx context.Context, topic, key string, value *string) error {
	change := []kadm.AlterConfig{{Op: kadm.SetConfig, Name: key, Value: value}}
	responses, err := p.admin.AlterTopicConfigs(ctx, change, topic)
	for _, response := range responses {
		err = cmp.Or(err, response.Err)
	}
	if err != nil {
		return fmt.Errorf("set %s=%s on %s: %w", key, *value, topic, err)
	}
	return nil
}

package doctor

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/pricetide/pricetide/pipeline"
)

const topicAccessAdvice = "Start any broker that is down, and let the user in kafka.sasl read pricetide's topics."

// checkTopics looks at pricetide's topics and their readers, if the topics exist.
func (b *broker) checkTopics(ctx context.Context) []Finding {
	started, err := b.hasTopics(ctx)
	if err != nil {
		return []Finding{fault("its topics cannot be listed", err, topicAccessAdvice)}
	}
	if !started {
		return nil
	}
	return []Finding{b.checkRecordTimes(ctx), b.checkConsumers(ctx)}
}

// checkRecordTimes looks for records from the future.
// It leaves out the compacted topics, which would keep such a record for good.
func (b *broker) checkRecordTimes(ctx context.Context) Finding {
	topics := []string{
		b.cfg.TopicPrefix + pipeline.Observations.Name(),
		b.cfg.TopicPrefix + pipeline.Changes.Name(),
		b.cfg.TopicPrefix + pipeline.Prices.Name(),
		b.cfg.TopicPrefix + pipeline.Deliveries.Name(),
	}
	later, err := b.admin.ListOffsetsAfterMilli(ctx, time.Now().Add(maxSkew).UnixMilli(), topics...)
	if err := errors.Join(err, later.Error()); err != nil {
		return fault("its topics cannot be read", err, topicAccessAdvice)
	}
	var latestMs int64
	later.Each(func(first kadm.ListedOffset) { latestMs = max(latestMs, first.Timestamp) })
	return judgeStoredTime("a record", time.UnixMilli(latestMs))
}

// checkConsumers finds a stack that has stopped or hangs. While the topics are idle, no backlog would show that.
func (b *broker) checkConsumers(ctx context.Context) Finding {
	listed, err := b.admin.ListGroups(ctx)
	if err != nil {
		return fault("its consumer groups cannot be listed", err, topicAccessAdvice)
	}
	for name, group := range listed {
		isOurs := strings.HasPrefix(name, b.cfg.TopicPrefix+"pricetide.")
		hasMembers := group.State != "Empty" && group.State != "Dead"
		if isOurs && hasMembers {
			return ok("pricetide is reading from it")
		}
	}
	return fault("no pricetide process is reading from it", nil, "Start pricetide. If it runs, read its log.")
}

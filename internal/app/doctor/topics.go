package doctor

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/pricetide/pricetide/pipeline"
)

const unreadableTopics = "Start any broker that is down, and let the user in kafka.sasl read pricetide's topics."

// checkTopics looks at pricetide's topics and their readers, if the topics exist.
func (b *broker) checkTopics(ctx context.Context) []Finding {
	started, err := b.hasTopics(ctx)
	if err != nil {
		return []Finding{fault("its topics cannot be listed", err, unreadableTopics)}
	}
	if !started {
		return nil
	}
	return []Finding{b.checkRecordTimes(ctx), b.checkConsumers(ctx)}
}

// checkRecordTimes looks for records from the future.
// It leaves out the compacted topics, which would keep one for good.
func (b *broker) checkRecordTimes(ctx context.Context) Finding {
	topics := []string{
		b.cfg.TopicPrefix + pipeline.Observations.Name(),
		b.cfg.TopicPrefix + pipeline.Changes.Name(),
		b.cfg.TopicPrefix + pipeline.Prices.Name(),
		b.cfg.TopicPrefix + pipeline.Deliveries.Name(),
	}
	later, err := b.admin.ListOffsetsAfterMilli(ctx, time.Now().Add(maxSkew).UnixMilli(), topics...)
	if err := errors.Join(err, later.Error()); err != nil {
		return fault("its topics cannot be read", err, unreadableTopics)
	}
	var latestMs int64
	later.Each(func(first kadm.ListedOffset) { latestMs = max(latestMs, first.Timestamp) })
	return judgeStoredTime("a record", time.UnixMilli(latestMs))
}

// checkConsumers finds a stack that is stopped or hangs while no stage has work that would show it.
func (b *broker) checkConsumers(ctx context.Context) Finding {
	listed, err := b.admin.ListGroups(ctx)
	if err != nil {
		return fault("its consumer groups cannot be listed", err, unreadableTopics)
	}
	for name, group := range listed {
		if strings.HasPrefix(name, b.cfg.TopicPrefix+"pricetide.") && group.State != "Empty" && group.State != "Dead" {
			return ok("pricetide is reading from it")
		}
	}
	return fault("no pricetide process is reading from it", nil, "Start pricetide. If it runs, read its log.")
}

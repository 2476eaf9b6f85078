package pipeline

import (
	"strconv"

	"github.com/twmb/franz-go/pkg/kgo"
)

// These leave room for the headers within a broker's default record limit.
const (
	maxDeadValueBytes = 900 << 10
	maxDeadKeyBytes   = 16 << 10
)

func (c *consumer) deadLetter(record *kgo.Record, cause error) *kgo.Record {
	return &kgo.Record{
		Topic:     c.p.opts.TopicPrefix + DeadLetters,
		Partition: record.Partition,
		Key:       record.Key[:min(len(record.Key), maxDeadKeyBytes)],
		Value:     record.Value[:min(len(record.Value), maxDeadValueBytes)],
		Headers: []kgo.RecordHeader{
			{Key: "stage", Value: []byte(c.stage)},
			{Key: "topic", Value: []byte(record.Topic)},
			{Key: "partition", Value: strconv.AppendInt(nil, int64(record.Partition), 10)},
			{Key: "offset", Value: strconv.AppendInt(nil, record.Offset, 10)},
			{Key: "cause", Value: []byte(cause.Error())},
		},
	}
}

func (c *consumer) countDeadLetters(count int) {
	if count > 0 {
		c.p.metrics.deadLetters.WithLabelValues(c.stage).Add(float64(count))
		c.p.Logger().Warn("unusable records were set aside; `pricetide tail dead-letters` shows why", "stage", c.stage, "records", count)
	}
}

package pipeline

import (
	"strconv"

	"github.com/twmb/franz-go/pkg/kgo"
)

// maxDeadTextBytes bounds a dead letter's key and cause. One that the broker refused would stop its stage.
const maxDeadTextBytes = 16 << 10

func (c *consumer) deadLetter(record *kgo.Record, cause error) *kgo.Record {
	return &kgo.Record{
		Topic:     c.p.opts.TopicPrefix + DeadLetters,
		Partition: record.Partition,
		Key:       clip(record.Key, maxDeadTextBytes),
		Value:     clip(record.Value, maxRecordBytes),
		Headers: []kgo.RecordHeader{
			{Key: "stage", Value: []byte(c.stage)},
			{Key: "topic", Value: []byte(record.Topic)},
			{Key: "partition", Value: strconv.AppendInt(nil, int64(record.Partition), 10)},
			{Key: "offset", Value: strconv.AppendInt(nil, record.Offset, 10)},
			{Key: "cause", Value: clip([]byte(cause.Error()), maxDeadTextBytes)},
		},
	}
}

func clip(data []byte, limit int) []byte { return data[:min(len(data), limit)] }

func (c *consumer) countDeadLetters(count int) {
	if count > 0 {
		c.p.metrics.deadLetters.WithLabelValues(c.stage).Add(float64(count))
		c.p.Logger().Warn("unusable records were set aside; `pricetide tail dead-letters` shows why", "stage", c.stage, "records", count)
	}
}

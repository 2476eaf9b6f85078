package pipeline

import (
	"strconv"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	// maxDeadTextBytes bounds a dead letter's key and cause. One that the broker refused would stop its stage.
	maxDeadTextBytes = 16 << 10
	// noOffset is the offset of a dead letter that never was a record of its topic.
	noOffset = -1
)

// The headers of a dead letter.
const (
	stageHeader     = "stage"
	topicHeader     = "topic"
	partitionHeader = "partition"
	offsetHeader    = "offset"
	causeHeader     = "cause"
	// timerHeader marks a timer, whose key is the letter's.
	timerHeader = "timer"
	// tableHeader names the table of a stored value that could not be decoded.
	tableHeader = "table"
)

func (c *consumer) deadLetter(record *kgo.Record, cause error) *kgo.Record {
	return &kgo.Record{
		Topic:     c.p.opts.TopicPrefix + DeadLetters,
		Partition: record.Partition,
		Key:       clip(record.Key, maxDeadTextBytes),
		Value:     clip(payloadOf(record), maxRecordBytes),
		Headers: []kgo.RecordHeader{
			{Key: stageHeader, Value: []byte(c.stage)},
			{Key: topicHeader, Value: []byte(record.Topic)},
			{Key: partitionHeader, Value: strconv.AppendInt(nil, int64(record.Partition), 10)},
			{Key: offsetHeader, Value: strconv.AppendInt(nil, record.Offset, 10)},
			{Key: causeHeader, Value: clip([]byte(cause.Error()), maxDeadTextBytes)},
		},
	}
}

// discardTimer ends a timer that its handler cannot deal with, and keeps it as a dead letter.
func (tx *Tx) discardTimer(key string, cause error) {
	tx.StopTimer(key)
	tx.rejectState(key, nil, kgo.RecordHeader{Key: timerHeader, Value: []byte("true")}, cause)
}

// discard deletes a stored value that cannot be decoded, and keeps it as a dead letter. Its key starts afresh.
func (tx *Tx) discard(table, key, encoded string, cause error) {
	tx.write(table, key, nil)
	tx.rejectState(key, []byte(encoded), kgo.RecordHeader{Key: tableHeader, Value: []byte(table)}, cause)
}

func (tx *Tx) rejectState(key string, value []byte, kind kgo.RecordHeader, cause error) {
	c := tx.partition.consumer
	source := &kgo.Record{Topic: c.topic, Partition: tx.partition.id, Offset: noOffset, Key: []byte(key), Value: value}
	letter := c.deadLetter(source, cause)
	letter.Headers = append(letter.Headers, kind)
	tx.rejected++
	tx.output(letter)
}

func clip(data []byte, limit int) []byte { return data[:min(len(data), limit)] }

func (c *consumer) countDeadLetters(count int) {
	if count > 0 {
		c.p.metrics.deadLetters.WithLabelValues(c.stage).Add(float64(count))
		c.warn("unusable records were set aside; `pricetide tail dead-letters` shows why", "records", count)
	}
}

// headerOf gives the value of a record's header, and whether it has one.
func headerOf(record *kgo.Record, key string) (string, bool) {
	for _, header := range record.Headers {
		if header.Key == key {
			return string(header.Value), true
		}
	}
	return "", false
}

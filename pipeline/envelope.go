package pipeline

import (
	"strconv"

	"github.com/twmb/franz-go/pkg/kgo"
)

// An envelope takes a dead letter back to the one stage that set it aside, through that stage's input.
// It has no value and a key of its own, so every other reader passes it as a tombstone, and compaction
// replaces nothing with it. Its headers hold the letter.
const (
	envelopeStage = "replay-stage"
	envelopeKey   = "replay-key"
	// envelopeValue is missing for a timer.
	envelopeValue = "replay-value"
	// envelopeOffset is set on a compacted topic, where a record's offset is its version and must stay the same.
	envelopeOffset = "replay-offset"
)

// envelope wraps a letter for a partition of its topic.
func (l letter) envelope(partition int32, compacted bool) *kgo.Record {
	headers := []kgo.RecordHeader{{Key: envelopeStage, Value: []byte(l.stage)}, {Key: envelopeKey, Value: l.key}}
	if !l.isTimer {
		headers = append(headers, kgo.RecordHeader{Key: envelopeValue, Value: l.value})
	}
	if !l.isTimer && compacted {
		headers = append(headers, kgo.RecordHeader{Key: envelopeOffset, Value: strconv.AppendInt(nil, l.offset, 10)})
	}
	return &kgo.Record{Topic: l.topic, Partition: partition, Key: []byte("replay/" + l.id), Headers: headers}
}

func (c *consumer) isAddressee(raw *kgo.Record) bool {
	stage, isEnvelope := headerOf(raw, envelopeStage)
	return isEnvelope && stage == c.stage
}

// replayedRecord gives the record in an envelope for this stage, or nil.
func (c *consumer) replayedRecord(raw *kgo.Record) *kgo.Record {
	value, isRecord := headerOf(raw, envelopeValue)
	if !isRecord || !c.isAddressee(raw) {
		return nil
	}
	key, _ := headerOf(raw, envelopeKey)
	record := &kgo.Record{
		Topic: raw.Topic, Partition: raw.Partition, Offset: raw.Offset, Timestamp: raw.Timestamp,
		Key: []byte(key), Value: []byte(value),
	}
	if offset, err := numberHeader(raw, envelopeOffset); err == nil {
		record.Offset = offset
	}
	return record
}

// replayedTimer gives the key of the timer in an envelope for this stage.
func (c *consumer) replayedTimer(raw *kgo.Record) (key string, isTimer bool) {
	if _, isRecord := headerOf(raw, envelopeValue); isRecord || !c.isAddressee(raw) {
		return "", false
	}
	return headerOf(raw, envelopeKey)
}

func numberHeader(record *kgo.Record, key string) (int64, error) {
	text, _ := headerOf(record, key)
	return strconv.ParseInt(text, 10, 64)
}

package deadletter

import (
	"strconv"

	"github.com/twmb/franz-go/pkg/kgo"
)

// An envelope is a record that takes a dead letter back to the one stage that set it aside, through that
// stage's input topic. It has no value, so every other reader skips it as a tombstone. Its key is unique,
// so compaction replaces nothing with it. These headers hold the letter.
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

// ReplayedRecord gives the record inside raw, if raw is an envelope that holds a record for this stage.
func ReplayedRecord(raw *kgo.Record, stage string) (record *kgo.Record, found bool) {
	value, holdsRecord := textHeader(raw, envelopeValue)
	if !holdsRecord || !isEnvelopeFor(raw, stage) {
		return nil, false
	}
	key, _ := textHeader(raw, envelopeKey)
	record = &kgo.Record{
		Topic:     raw.Topic,
		Partition: raw.Partition,
		Offset:    raw.Offset,
		Timestamp: raw.Timestamp,
		Key:       []byte(key),
		Value:     []byte(value),
	}
	if offset, err := numberHeader(raw, envelopeOffset); err == nil {
		record.Offset = offset
	}
	return record, true
}

// ReplayedTimer gives the key of the timer inside raw, if raw is an envelope that holds a timer for this stage.
func ReplayedTimer(raw *kgo.Record, stage string) (key string, found bool) {
	if _, holdsRecord := textHeader(raw, envelopeValue); holdsRecord || !isEnvelopeFor(raw, stage) {
		return "", false
	}
	return textHeader(raw, envelopeKey)
}

func isEnvelopeFor(raw *kgo.Record, stage string) bool {
	addressee, isEnvelope := textHeader(raw, envelopeStage)
	return isEnvelope && addressee == stage
}

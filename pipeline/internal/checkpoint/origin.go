package checkpoint

import (
	"encoding/binary"
	"maps"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	// originHeader numbers a stage's outputs, so that the next stage can skip an outbox that was produced twice.
	// It holds two big-endian numbers: the origin, which names the partition that made the output, and a sequence.
	originHeader = "origin"
	numberBytes  = 8
	originBytes  = 2 * numberBytes
	// originMemory is how long a reader remembers an origin that sends nothing more.
	originMemory = 30 * 24 * time.Hour
)

// AddOutput puts a record in the outbox, and gives it the next sequence number.
func (c Changes) AddOutput(record *kgo.Record) {
	output := &Output{Topic: record.Topic, Partition: record.Partition, Key: record.Key, Value: record.Value}
	for _, header := range record.Headers {
		output.Headers = append(output.Headers, &Header{Key: header.Key, Value: header.Value})
	}
	c.Outbox.Outputs = append(c.Outbox.Outputs, output)
	c.Checkpoint.Sequence++
}

// Records gives the outbox as numbered records. The checkpoint must be the one that it was saved with.
func (x *Outbox) Records(checkpoint *Checkpoint) []*kgo.Record {
	sequence := checkpoint.GetSequence() - uint64(len(x.GetOutputs()))
	records := make([]*kgo.Record, len(x.GetOutputs()))
	for i, output := range x.GetOutputs() {
		sequence++
		record := &kgo.Record{
			Topic:     output.GetTopic(),
			Partition: output.GetPartition(),
			Key:       output.GetKey(),
			Value:     output.GetValue(),
		}
		for _, header := range output.GetHeaders() {
			record.Headers = append(record.Headers, kgo.RecordHeader{Key: header.GetKey(), Value: header.GetValue()})
		}
		record.Headers = append(record.Headers, newOriginHeader(checkpoint.GetOrigin(), sequence))
		records[i] = record
	}
	return records
}

func newOriginHeader(origin, sequence uint64) kgo.RecordHeader {
	value := make([]byte, originBytes)
	binary.BigEndian.PutUint64(value, origin)
	binary.BigEndian.PutUint64(value[numberBytes:], sequence)
	return kgo.RecordHeader{Key: originHeader, Value: value}
}

// MarkSeen notes an input record's number, and reports whether the record is new. One with no number always is.
func (x *Checkpoint) MarkSeen(record *kgo.Record) (isNew bool) {
	for _, header := range record.Headers {
		if header.Key != originHeader || len(header.Value) != originBytes {
			continue
		}
		origin := binary.BigEndian.Uint64(header.Value)
		sequence := binary.BigEndian.Uint64(header.Value[numberBytes:])
		if sequence <= x.GetSeen()[origin] {
			return false
		}
		if x.GetSeen()[origin] == 0 {
			x.forgetSilentOrigins(sequence)
		}
		x.Seen[origin] = sequence
	}
	return true
}

// forgetSilentOrigins bounds the origins that are remembered, since each rewind or restore upstream adds one.
// A sequence number keeps up with the clock in nanoseconds, so it also says when its origin last sent a record.
func (x *Checkpoint) forgetSilentOrigins(newest uint64) {
	if x.Seen == nil {
		x.Seen = map[uint64]uint64{}
	}
	maps.DeleteFunc(x.Seen, func(_, sequence uint64) bool { return sequence+uint64(originMemory) < newest })
}

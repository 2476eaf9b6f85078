package pipeline

import (
	"encoding/binary"
	"maps"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pricetide/pricetide/internal/base/state"
)

// originHeader numbers a Stage's outputs: eight bytes for the partition that
// made them and eight that count up. A reader knows a re-sent outbox by it.
const (
	originHeader = "origin"
	originBytes  = 16
	// originMemory is how long an origin that has gone silent is remembered.
	originMemory = 30 * day
)

// recordsOf gives the records for the outputs that were saved with a checkpoint.
func recordsOf(outputs []*state.Output, checkpoint *state.Checkpoint) []*kgo.Record {
	sequence := checkpoint.GetSequence() - uint64(len(outputs))
	records := make([]*kgo.Record, len(outputs))
	for i, output := range outputs {
		sequence++
		record := &kgo.Record{Topic: output.GetTopic(), Partition: output.GetPartition(), Key: output.GetKey(), Value: output.GetValue()}
		for _, header := range output.GetHeaders() {
			record.Headers = append(record.Headers, kgo.RecordHeader{Key: header.GetKey(), Value: header.GetValue()})
		}
		origin := binary.BigEndian.AppendUint64(make([]byte, 0, originBytes), checkpoint.GetOrigin())
		record.Headers = append(record.Headers, kgo.RecordHeader{Key: originHeader, Value: binary.BigEndian.AppendUint64(origin, sequence)})
		records[i] = record
	}
	return records
}

func outputOf(record *kgo.Record) *state.Output {
	output := &state.Output{Topic: record.Topic, Partition: record.Partition, Key: record.Key, Value: record.Value}
	for _, header := range record.Headers {
		output.Headers = append(output.Headers, &state.Header{Key: header.Key, Value: header.Value})
	}
	return output
}

// markSeen notes a record's number in the checkpoint, and reports whether it is new.
func markSeen(checkpoint *state.Checkpoint, record *kgo.Record) bool {
	for _, header := range record.Headers {
		if header.Key != originHeader || len(header.Value) != originBytes {
			continue
		}
		origin, sequence := binary.BigEndian.Uint64(header.Value), binary.BigEndian.Uint64(header.Value[8:])
		if sequence <= checkpoint.GetSeen()[origin] {
			return false
		}
		if checkpoint.GetSeen()[origin] == 0 {
			forgetSilentOrigins(checkpoint, sequence)
		}
		checkpoint.Seen[origin] = sequence
	}
	return true
}

// forgetSilentOrigins makes room for a new origin, which every rewind and restore upstream brings.
// Numbers keep up with the clock in nanoseconds, so they also tell when an origin was last heard of.
func forgetSilentOrigins(checkpoint *state.Checkpoint, newest uint64) {
	if checkpoint.Seen == nil {
		checkpoint.Seen = map[uint64]uint64{}
	}
	maps.DeleteFunc(checkpoint.Seen, func(_, sequence uint64) bool { return sequence+uint64(originMemory) < newest })
}

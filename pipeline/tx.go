package pipeline

import (
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/state"
)

// Tx gathers all that a batch changes: tables, timers and outputs. It is not safe for concurrent use.
type Tx struct {
	partition  *partition
	checkpoint *state.Checkpoint
	// writes holds, by table and key, the value to store or nil to delete.
	writes map[string]map[string]proto.Message
	// timers holds the time to set, or zero to stop.
	timers    map[string]time.Time
	outbox    *state.Outbox
	afterSave []func()
	rejected  int
}

func newTx(pt *partition, checkpoint *state.Checkpoint) *Tx {
	return &Tx{
		partition:  pt,
		checkpoint: checkpoint,
		writes:     map[string]map[string]proto.Message{},
		timers:     map[string]time.Time{},
		outbox:     &state.Outbox{},
	}
}

// Emit produces an event once the batch is saved. Events keep their order within a partition.
// One that cannot be encoded, or is too large for a record, goes to the dead-letter topic.
func (t Topic[E]) Emit(tx *Tx, event E) {
	record, err := t.encode(tx.partition.consumer.p, event)
	if err != nil {
		record.Offset = -1
		tx.reject(record, err)
		return
	}
	for _, record := range t.withTombstone(event, record) {
		tx.output(record)
	}
}

// SetTimer makes key come in a batch's Timers at or after a time. It replaces the key's earlier timer.
func (tx *Tx) SetTimer(key string, at time.Time) { tx.timers[key] = at }

// StopTimer cancels a key's timer, if it has one.
func (tx *Tx) StopTimer(key string) { tx.timers[key] = time.Time{} }

// AfterSave runs effect once the batch is saved. A crash can skip it, so back it with a timer.
func (tx *Tx) AfterSave(effect func()) { tx.afterSave = append(tx.afterSave, effect) }

// admit moves the offset past a record, and reports whether it holds an event that is new.
func (tx *Tx) admit(record *kgo.Record) bool {
	if record.Offset < tx.checkpoint.GetOffset() {
		return false
	}
	tx.checkpoint.Offset = record.Offset + 1
	// A tombstone is never skipped as a repeat, since compaction may have left no other copy.
	return carriesEvent(record) && (record.Value == nil || markSeen(tx.checkpoint, record))
}

func (tx *Tx) reject(record *kgo.Record, cause error) {
	tx.rejected++
	tx.output(tx.partition.consumer.deadLetter(record, cause))
}

func (tx *Tx) output(record *kgo.Record) {
	tx.checkpoint.Sequence++
	tx.outbox.Outputs = append(tx.outbox.Outputs, outputOf(record))
}

func (tx *Tx) write(table, key string, value proto.Message) {
	if tx.writes[table] == nil {
		tx.writes[table] = map[string]proto.Message{}
	}
	tx.writes[table][key] = value
}

func (tx *Tx) isEmpty() bool {
	return len(tx.writes)+len(tx.timers)+len(tx.outbox.GetOutputs())+len(tx.afterSave) == 0
}

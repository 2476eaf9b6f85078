package pipeline

import (
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/deadletter"
	"github.com/pricetide/pricetide/pipeline/internal/checkpoint"
)

// Tx gathers all that a batch changes: tables, timers and outputs. They are saved together when the handler
// returns nil. A Tx is not safe for concurrent use.
type Tx struct {
	partition   *partition
	changes     checkpoint.Changes
	afterSave   []func()
	deadLetters int
}

// Emit produces an event once the batch is saved. Events keep their order within a partition.
// An event that cannot be encoded, or is too large for a record, goes to the dead-letter topic.
func (t Topic[E]) Emit(tx *Tx, event E) {
	record, err := t.spec.Encode(tx.partition.consumer.p.broker, event)
	if err != nil {
		record.Offset = deadletter.NoOffset
		tx.rejectRecord(record, err)
		return
	}
	for _, output := range t.spec.WithTombstone(event, record) {
		tx.changes.AddOutput(output)
	}
}

// EmitTombstone makes compaction remove an event's key from a compacted topic, once the batch is saved.
// The event needs only its ids. No consumer is handed the tombstone.
func (t Topic[E]) EmitTombstone(tx *Tx, event E) {
	tx.changes.AddOutput(t.spec.Tombstone(tx.partition.consumer.p.broker, event))
}

// SetTimer makes key come in a batch's Timers at or after a time. It replaces the key's earlier timer.
func (tx *Tx) SetTimer(key string, at time.Time) { tx.changes.Timers[key] = at }

// StopTimer cancels a key's timer, if it has one.
func (tx *Tx) StopTimer(key string) { tx.changes.Timers[key] = time.Time{} }

// AfterSave runs effect once the batch is saved. A crash can skip it, so set a timer that makes up for that.
func (tx *Tx) AfterSave(effect func()) { tx.afterSave = append(tx.afterSave, effect) }

// nextOffset gives the offset of the first input record that neither this Tx nor an earlier one has taken.
func (tx *Tx) nextOffset() int64 { return tx.changes.Checkpoint.GetOffset() }

// write deletes the key if value is nil.
func (tx *Tx) write(table, key string, value proto.Message) {
	if tx.changes.Tables[table] == nil {
		tx.changes.Tables[table] = map[string]proto.Message{}
	}
	tx.changes.Tables[table][key] = value
}

func (tx *Tx) isEmpty() bool {
	changes := tx.changes
	return len(changes.Tables)+len(changes.Timers)+len(changes.Outbox.GetOutputs())+len(tx.afterSave) == 0
}

// rejectRecord keeps an input or output that cannot be used as a dead letter.
func (tx *Tx) rejectRecord(record *kgo.Record, cause error) {
	tx.addDeadLetter(tx.partition.consumer.deadLetters.OfRecord(record, cause))
}

// rejectTimer stops a timer that the handler cannot deal with, and keeps it as a dead letter.
func (tx *Tx) rejectTimer(key string, cause error) {
	tx.StopTimer(key)
	tx.addDeadLetter(tx.partition.consumer.deadLetters.OfTimer(tx.partition.id, key, cause))
}

// rejectValue deletes a stored value that cannot be decoded, and keeps it as a dead letter.
func (tx *Tx) rejectValue(table, key, encoded string, cause error) {
	pt := tx.partition
	tx.write(table, key, nil)
	tx.addDeadLetter(pt.consumer.deadLetters.OfTableValue(pt.id, table, key, []byte(encoded), cause))
}

func (tx *Tx) addDeadLetter(letter *kgo.Record) {
	tx.deadLetters++
	tx.changes.AddOutput(letter)
}

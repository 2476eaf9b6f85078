// Package deadletter defines the records of the dead-letter topic, and replays them to their stages.
//
// A dead letter is a record, timer or stored value that a stage could not use. It keeps its key and value,
// and its headers say where it came from and why it was set aside.
package deadletter

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pricetide/pricetide/internal/base/topics"
)

const (
	// NoOffset is the offset header of a dead letter that never was a record of its topic.
	NoOffset = -1
	// maxTextBytes bounds a dead letter's key and cause. A letter that the broker refused would stop its stage.
	maxTextBytes = 16 << 10
)

// The headers of a dead letter.
const (
	stageHeader     = "stage"
	topicHeader     = "topic"
	partitionHeader = "partition"
	offsetHeader    = "offset"
	causeHeader     = "cause"
	// timerHeader marks a timer. The letter's key is the timer's.
	timerHeader = "timer"
	// tableHeader names the table of a stored value that could not be decoded.
	tableHeader = "table"
)

// Writer makes the dead letters of one stage.
type Writer struct {
	Client *topics.Client
	Stage  string
	// Input is the name of the topic that the stage reads.
	Input string
}

// OfRecord gives the dead letter for a record that the stage could not read or produce.
func (w Writer) OfRecord(record *kgo.Record, cause error) *kgo.Record {
	return &kgo.Record{
		Topic:     w.Client.FullName(topics.DeadLetters),
		Partition: record.Partition,
		Key:       clip(record.Key, maxTextBytes),
		Value:     clip(topics.Payload(record), topics.MaxRecordBytes),
		Headers: []kgo.RecordHeader{
			{Key: stageHeader, Value: []byte(w.Stage)},
			{Key: topicHeader, Value: []byte(record.Topic)},
			{Key: partitionHeader, Value: strconv.AppendInt(nil, int64(record.Partition), 10)},
			{Key: offsetHeader, Value: strconv.AppendInt(nil, record.Offset, 10)},
			{Key: causeHeader, Value: clip([]byte(cause.Error()), maxTextBytes)},
		},
	}
}

// OfTimer gives the dead letter for a timer that the stage could not handle.
func (w Writer) OfTimer(partition int32, key string, cause error) *kgo.Record {
	letter := w.ofState(partition, key, nil, cause)
	letter.Headers = append(letter.Headers, kgo.RecordHeader{Key: timerHeader, Value: []byte("true")})
	return letter
}

// OfTableValue gives the dead letter for a stored value that the stage could not decode.
func (w Writer) OfTableValue(partition int32, table, key string, value []byte, cause error) *kgo.Record {
	letter := w.ofState(partition, key, value, cause)
	letter.Headers = append(letter.Headers, kgo.RecordHeader{Key: tableHeader, Value: []byte(table)})
	return letter
}

func (w Writer) ofState(partition int32, key string, value []byte, cause error) *kgo.Record {
	source := &kgo.Record{
		Topic:     w.Client.FullName(w.Input),
		Partition: partition,
		Offset:    NoOffset,
		Key:       []byte(key),
		Value:     value,
	}
	return w.OfRecord(source, cause)
}

func clip(data []byte, limit int) []byte { return data[:min(len(data), limit)] }

// letter is a dead letter as it was read back.
type letter struct {
	// id is unique to this record of the dead-letter topic.
	id    string
	stage string
	// topic (a full name), partition and offset say where the record was when its stage set it aside.
	topic      string
	partition  int32
	offset     int64
	key, value []byte
	isTimer    bool
}

// parseLetter also gives an error if the letter cannot be replayed, as it holds neither an input record nor a timer.
func parseLetter(raw *kgo.Record) (letter, error) {
	l := letter{
		id:        fmt.Sprintf("%d-%d-%d", raw.Partition, raw.Offset, raw.Timestamp.UnixMilli()),
		partition: raw.Partition,
		key:       raw.Key,
		value:     raw.Value,
	}
	l.stage, _ = textHeader(raw, stageHeader)
	l.topic, _ = textHeader(raw, topicHeader)
	_, l.isTimer = textHeader(raw, timerHeader)
	var err error
	l.offset, err = numberHeader(raw, offsetHeader)
	if err == nil && l.offset == NoOffset && !l.isTimer {
		err = errors.New("it never was a record of its topic")
	}
	return l, err
}

func textHeader(record *kgo.Record, key string) (value string, found bool) {
	for _, header := range record.Headers {
		if header.Key == key {
			return string(header.Value), true
		}
	}
	return "", false
}

func numberHeader(record *kgo.Record, key string) (int64, error) {
	text, _ := textHeader(record, key)
	return strconv.ParseInt(text, 10, 64)
}

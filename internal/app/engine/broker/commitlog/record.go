package commitlog

import (
	"encoding/binary"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

var (
	decompressor = kgo.DefaultDecompressor()

	errBadRecord = errors.New("a record's length does not fit its batch")
)

// record is one record of a batch, with its place and time made absolute.
type record struct {
	kmsg.Record

	offset, timestamp int64
}

func (r record) isTombstone() bool { return r.Value == nil }

// records decodes a batch. A control batch has none that a consumer would see.
func (b batch) records() ([]record, error) {
	var header kmsg.RecordBatch
	if err := header.ReadFrom(b); err != nil || b.isControl() {
		return nil, err
	}
	data, err := decompressor.Decompress(header.Records, kgo.CompressionCodecType(header.Attributes&compressionBits))
	if err != nil {
		return nil, err
	}
	var records []record
	for len(data) > 0 {
		length, lengthBytes := binary.Varint(data)
		if lengthBytes <= 0 || length < 0 || length > int64(len(data)-lengthBytes) {
			return nil, errBadRecord
		}
		size := lengthBytes + int(length)
		var next record
		if err := next.ReadFrom(data[:size]); err != nil {
			return nil, err
		}
		next.offset = header.FirstOffset + int64(next.OffsetDelta)
		next.timestamp = header.FirstTimestamp + next.TimestampDelta64
		records = append(records, next)
		data = data[size:]
	}
	return records, nil
}

// newBatch encodes records that are in order. They keep their offsets, so the batch may have gaps.
func newBatch(attributes int16, records ...record) batch {
	first, last := records[0], records[len(records)-1]
	header := kmsg.RecordBatch{
		FirstOffset:     first.offset,
		Magic:           formatVersion,
		Attributes:      attributes,
		LastOffsetDelta: int32(last.offset - first.offset),
		FirstTimestamp:  first.timestamp,
		ProducerID:      noProducer,
		ProducerEpoch:   noProducer,
		FirstSequence:   noProducer,
		NumRecords:      int32(len(records)),
	}
	var encoded []byte
	for _, r := range records {
		r.OffsetDelta = int32(r.offset - first.offset)
		r.TimestampDelta = 0
		r.TimestampDelta64 = r.timestamp - first.timestamp
		// A record begins with its own length. Zero takes one byte, which the true length then replaces.
		r.Length = 0
		encoded = r.AppendTo(encoded[:0])
		body := encoded[1:]
		header.Records = binary.AppendVarint(header.Records, int64(len(body)))
		header.Records = append(header.Records, body...)
		header.MaxTimestamp = max(header.MaxTimestamp, r.timestamp)
	}
	return batch(header.AppendTo(nil)).seal()
}

// newFiller returns a batch that marks lost records. It has the form of a transaction's
// commit marker, so clients hide it from their users.
func newFiller(offset int64, now time.Time) batch {
	key := kmsg.ControlRecordKey{Type: kmsg.ControlRecordKeyTypeCommit}
	marker := kmsg.Record{Key: key.AppendTo(nil), Value: new(kmsg.EndTxnMarker).AppendTo(nil)}
	return newBatch(controlBit|transactionalBit, record{Record: marker, offset: offset, timestamp: now.UnixMilli()})
}

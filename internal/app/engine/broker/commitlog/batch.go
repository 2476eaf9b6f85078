package commitlog

import (
	"encoding/binary"
	"hash/crc32"
	"iter"
	"math"

	"github.com/twmb/franz-go/pkg/kerr"
)

// Where the fields of a batch's header begin. See https://kafka.apache.org/documentation/#recordbatch.
const (
	lengthAt          = 8
	leaderEpochAt     = 12
	magicAt           = 16
	checksumAt        = 17
	attributesAt      = 21
	lastOffsetDeltaAt = 23
	maxTimestampAt    = 35
	producerIDAt      = 43
	producerEpochAt   = 51
	firstSequenceAt   = 53
	recordCountAt     = 57
	headerBytes       = 61
)

// The bits of a batch's attributes.
const (
	compressionBits  = 0x07
	transactionalBit = 0x10
	controlBit       = 0x20
)

const (
	formatVersion = 2
	// MaxBatchBytes is the largest batch that Append takes. It is Kafka's default.
	MaxBatchBytes = 1<<20 + leaderEpochAt
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// batch is a record batch in Kafka's wire format, which is also how it is stored.
// Its header is read in place, because a scan passes millions of them.
type batch []byte

func (b batch) int16At(at int) int16 { return int16(binary.BigEndian.Uint16(b[at:])) }
func (b batch) int32At(at int) int32 { return int32(binary.BigEndian.Uint32(b[at:])) }
func (b batch) int64At(at int) int64 { return int64(binary.BigEndian.Uint64(b[at:])) }

func (b batch) firstOffset() int64   { return b.int64At(0) }
func (b batch) nextOffset() int64    { return b.firstOffset() + int64(b.int32At(lastOffsetDeltaAt)) + 1 }
func (b batch) maxTimestamp() int64  { return b.int64At(maxTimestampAt) }
func (b batch) producerID() int64    { return b.int64At(producerIDAt) }
func (b batch) producerEpoch() int16 { return b.int16At(producerEpochAt) }
func (b batch) firstSequence() int32 { return b.int32At(firstSequenceAt) }
func (b batch) recordCount() int32   { return b.int32At(recordCountAt) }
func (b batch) isControl() bool      { return b.int16At(attributesAt)&controlBit != 0 }
func (b batch) checksum() uint32     { return crc32.Checksum(b[attributesAt:], castagnoli) }

// nextSequence wraps to zero, as a producer's count does.
func (b batch) nextSequence() int32 { return (b.firstSequence() + b.recordCount()) & math.MaxInt32 }

// setFirstOffset moves the batch. The checksum does not cover this field.
func (b batch) setFirstOffset(offset int64) { binary.BigEndian.PutUint64(b, uint64(offset)) }

// seal fills in the length and the checksum.
func (b batch) seal() batch {
	binary.BigEndian.PutUint32(b[lengthAt:], uint32(len(b)-leaderEpochAt))
	binary.BigEndian.PutUint32(b[checksumAt:], b.checksum())
	return b
}

// firstBatch returns the batch that data begins with, if a whole and undamaged one is there.
func firstBatch(data []byte) (batch, bool) {
	if len(data) < headerBytes || data[magicAt] != formatVersion {
		return nil, false
	}
	size := leaderEpochAt + int(batch(data).int32At(lengthAt))
	if size < headerBytes || size > len(data) {
		return nil, false
	}
	found := batch(data[:size])
	return found, uint32(found.int32At(checksumAt)) == found.checksum()
}

// batchesIn returns the undamaged batches in data, and skips whatever lies between them.
func batchesIn(data []byte) iter.Seq[batch] {
	return func(yield func(batch) bool) {
		for len(data) > 0 {
			found, isWhole := firstBatch(data)
			if !isWhole {
				data = data[1:]
				continue
			}
			if !yield(found) {
				return
			}
			data = data[len(found):]
		}
	}
}

// parseProduced checks what a producer sent for one partition.
func parseProduced(data []byte) (batch, error) {
	found, isWhole := firstBatch(data)
	switch {
	case len(data) > MaxBatchBytes:
		return nil, kerr.MessageTooLarge
	case !isWhole || len(found) != len(data):
		return nil, kerr.CorruptMessage
	case found.int16At(attributesAt)&(transactionalBit|controlBit) != 0:
		return nil, kerr.InvalidRecord
	case found.recordCount() < 1 || found.recordCount() != found.int32At(lastOffsetDeltaAt)+1:
		return nil, kerr.InvalidRecord
	}
	return found, nil
}

package commitlog

import "math"

// packedBatchBytes is about how large the batches are that records are packed into.
const packedBatchBytes = 64 << 10

// segmentBuilder packs records into the batches of a new segment.
type segmentBuilder struct {
	data     []byte
	contents *contents

	pending      []record
	pendingBytes int
}

func (sb *segmentBuilder) addRecord(r record) {
	isFull := sb.pendingBytes+int(r.Length) > packedBatchBytes
	if len(sb.pending) > 0 && (isFull || r.offset-sb.pending[0].offset >= math.MaxInt32) {
		sb.flush()
	}
	sb.pending = append(sb.pending, r)
	sb.pendingBytes += int(r.Length)
}

func (sb *segmentBuilder) flush() {
	if len(sb.pending) == 0 {
		return
	}
	packed := newBatch(0, sb.pending...)
	sb.pending = nil
	sb.pendingBytes = 0
	sb.addBatch(packed)
}

func (sb *segmentBuilder) addBatch(b batch) {
	sb.flush()
	sb.data = append(sb.data, b...)
	sb.contents.add(b)
}

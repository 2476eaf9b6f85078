package commitlog

import (
	"maps"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
)

const (
	// noProducer fills the producer's fields in a batch that is not idempotent.
	noProducer = -1
	// maxInFlight is how many batches an idempotent producer may have waiting for an answer.
	maxInFlight = 5
	// producerLife is how long a silent producer is remembered.
	producerLife = 24 * time.Hour
)

// producers holds, by id, what idempotent producers have sent. It keeps their batches in order and stores each once.
type producers map[int64]*producer

type producer struct {
	epoch        int16
	nextSequence int32
	recent       []writtenBatch
	seenAt       time.Time
}

type writtenBatch struct {
	firstSequence, recordCount int32
	offset                     int64
}

// admit reports whether a batch is stored already, and where. It refuses a batch that is out of sequence.
func (ps producers) admit(b batch, now time.Time) (offset int64, isRepeat bool, err error) {
	if b.producerID() == noProducer {
		return 0, false, nil
	}
	// A new producer is noted before its batch is written. If that fails, its next batch cannot overtake it.
	p := ps.producerOf(b, now)
	if b.producerEpoch() < p.epoch {
		return 0, false, kerr.InvalidProducerEpoch
	}
	for _, stored := range p.recent {
		if stored.firstSequence == b.firstSequence() && stored.recordCount == b.recordCount() {
			return stored.offset, true, nil
		}
	}
	if b.firstSequence() != p.nextSequence {
		return 0, false, kerr.OutOfOrderSequenceNumber
	}
	return 0, false, nil
}

// remember takes note of a batch that is stored.
func (ps producers) remember(b batch, now time.Time) {
	if b.producerID() == noProducer {
		return
	}
	p := ps.producerOf(b, now)
	p.nextSequence = b.nextSequence()
	if len(p.recent) == maxInFlight {
		p.recent = p.recent[1:]
	}
	p.recent = append(p.recent, writtenBatch{b.firstSequence(), b.recordCount(), b.firstOffset()})
}

// producerOf returns a batch's producer. A producer that is unknown, or has a new epoch, begins with this batch.
func (ps producers) producerOf(b batch, now time.Time) *producer {
	p := ps[b.producerID()]
	if p == nil || b.producerEpoch() > p.epoch {
		p = &producer{epoch: b.producerEpoch(), nextSequence: b.firstSequence()}
		ps[b.producerID()] = p
	}
	p.seenAt = now
	return p
}

func (ps producers) expire(now time.Time) {
	maps.DeleteFunc(ps, func(_ int64, p *producer) bool { return now.Sub(p.seenAt) > producerLife })
}

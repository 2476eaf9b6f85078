package pipeline

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/protobuf/proto"
)

const (
	// firstSweepDelay lets a partition that was just assigned catch up first.
	firstSweepDelay = 2 * time.Second
	sweepInterval   = 6 * time.Hour
	// A page of this size every sweepPageGap keeps a sweep from delaying records.
	sweepPageSize = 500
	sweepPageGap  = 50 * time.Millisecond
	// sweepRetryGap follows a page that failed.
	sweepRetryGap = time.Minute
)

// Sweep is a periodic pass over all the values of a table. It lets a stage delete old values without a timer for each.
// A partition's sweeps run soon after it is assigned and then every six hours, between batches,
// and never during a backlog.
type Sweep struct {
	page func(ctx context.Context, tx *Tx, cursor uint64) (next uint64, err error)
}

// Page is some of a table's values, as a Sweep visits them.
// What is done through its Tx is saved in one step, as for a batch.
type Page[V proto.Message] struct {
	Values map[string]V
	Now    time.Time
	Tx     *Tx
}

// Sweep gives an entry for the Sweeps of the table's stage. One pass may visit a value more than once.
func (t Table[V]) Sweep(visit func(context.Context, *Page[V]) error) Sweep {
	return Sweep{page: func(ctx context.Context, tx *Tx, cursor uint64) (uint64, error) {
		stored, next, err := tx.partition.storage.Scan(ctx, t.Name, cursor, sweepPageSize)
		if err != nil {
			return 0, fmt.Errorf("scan table %s: %w", t.Name, err)
		}
		page := &Page[V]{Values: make(map[string]V, len(stored)), Now: time.Now(), Tx: tx}
		for key, encoded := range stored {
			// A value that cannot be decoded is left for Load to reject.
			if value, err := t.decode(encoded); err == nil {
				page.Values[key] = value
			}
		}
		if len(page.Values) == 0 {
			return next, nil
		}
		return next, visit(ctx, page)
	}}
}

// sweepPosition is how far a partition's sweeps have come.
type sweepPosition struct {
	// sweep is an index into the stage's Sweeps.
	sweep  int
	cursor uint64
	nextAt time.Time
}

// advance moves past a page, given the cursor that it ended with and the number of sweeps.
func (s *sweepPosition) advance(cursor uint64, sweeps int) {
	s.cursor = cursor
	s.nextAt = time.Now().Add(sweepPageGap)
	if cursor == 0 {
		s.sweep++
	}
	if s.sweep == sweeps {
		s.sweep = 0
		s.nextAt = time.Now().Add(sweepInterval)
	}
}

// sweepingWorker runs a stage's sweeps between its batches.
type sweepingWorker[E proto.Message] struct {
	*stageWorker[E]
	positions map[int32]*sweepPosition
}

func withSweeps[E proto.Message](w *stageWorker[E]) *sweepingWorker[E] {
	return &sweepingWorker[E]{stageWorker: w, positions: map[int32]*sweepPosition{}}
}

func (w *sweepingWorker[E]) assign(ctx context.Context, offsets map[int32]kgo.Offset) error {
	if len(w.stage.Sweeps) > 0 {
		for id := range offsets {
			w.positions[id] = &sweepPosition{nextAt: time.Now().Add(firstSweepDelay)}
		}
	}
	return w.stageWorker.assign(ctx, offsets)
}

func (w *sweepingWorker[E]) wakeAt() time.Time {
	earliest := w.stageWorker.wakeAt()
	for _, pt := range w.owned {
		earliest = earlier(earliest, w.sweepAt(pt))
	}
	return earliest
}

// sweepAt gives when a partition's next page is due, or zero for never.
// No page is due during a backlog, whose records may update a value that now looks idle.
func (w *sweepingWorker[E]) sweepAt(pt *partition) time.Time {
	if w.positions[pt.id] == nil || pt.hasBacklog() {
		return time.Time{}
	}
	return w.positions[pt.id].nextAt
}

// process puts off a sweep that fails, since no record depends on it.
func (w *sweepingWorker[E]) process(ctx context.Context, fetched []kgo.FetchPartition) error {
	if err := w.stageWorker.process(ctx, fetched); err != nil {
		return err
	}
	for id, pt := range w.owned {
		if !isDue(w.sweepAt(pt), time.Now()) {
			continue
		}
		err := w.sweepPage(ctx, pt, w.positions[id])
		if errors.Is(err, errRejoin) {
			return err
		}
		if err != nil {
			w.consumer.warn("a sweep failed and will be retried", "cause", err)
			w.positions[id].nextAt = time.Now().Add(sweepRetryGap)
		}
	}
	return nil
}

func (w *sweepingWorker[E]) sweepPage(ctx context.Context, pt *partition, position *sweepPosition) error {
	tx, err := pt.beginNext(ctx)
	if err != nil {
		return err
	}
	var cursor uint64
	err = catchFault(func() (err error) {
		cursor, err = w.stage.Sweeps[position.sweep].page(ctx, tx, position.cursor)
		return err
	})
	if err != nil {
		return err
	}
	if !tx.isEmpty() {
		if err := pt.commit(ctx, tx, nil); err != nil {
			return err
		}
	}
	position.advance(cursor, len(w.stage.Sweeps))
	return nil
}

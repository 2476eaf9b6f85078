package pipeline

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	// busyVerifyInterval is less than a server takes to restart, so no batch follows a restart unverified.
	busyVerifyInterval = 200 * time.Millisecond
	// idleVerifyInterval is how soon a stage with no work notices that a server has lost data.
	idleVerifyInterval = 3 * time.Second
	idleVerifyTimeout  = time.Second
)

// verifier is a worker whose position can be verified against the servers.
type verifier interface {
	worker
	// verify gives errRejoin if a server has lost records that the worker has read, or effects that it has saved.
	verify(ctx context.Context) error
}

// verifiedWorker verifies a worker's position before its batches, and periodically while it is idle.
type verifiedWorker struct {
	verifier
	consumer   *consumer
	verifiedAt time.Time
}

func (c *consumer) withVerification(w verifier) worker {
	return &verifiedWorker{verifier: w, consumer: c, verifiedAt: time.Now()}
}

func (w *verifiedWorker) wakeAt() time.Time {
	return earlier(w.verifier.wakeAt(), w.verifiedAt.Add(idleVerifyInterval))
}

func (w *verifiedWorker) process(ctx context.Context, fetched []kgo.FetchPartition) error {
	var err error
	switch since := time.Since(w.verifiedAt); {
	case len(fetched) > 0 && since >= busyVerifyInterval:
		err = w.consumer.persist(ctx, func() error { return w.verify(ctx) })
		w.verifiedAt = time.Now()
	case since >= idleVerifyInterval:
		err = w.verifyIdle(ctx)
	}
	if err != nil {
		return err
	}
	return w.verifier.process(ctx, fetched)
}

// verifyIdle does not wait for a server that is down, since no record depends on the answer.
func (w *verifiedWorker) verifyIdle(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, idleVerifyTimeout)
	defer cancel()
	err := w.verify(ctx)
	if errors.Is(err, errRejoin) {
		return err
	}
	w.verifiedAt = time.Now()
	if err != nil {
		// This try proved nothing, so it must not spare the next batch its verification.
		w.verifiedAt = w.verifiedAt.Add(-busyVerifyInterval)
	}
	return nil
}

// verifyLog gives errRejoin if the input has lost records from before the bookmarks.
func (c *consumer) verifyLog(ctx context.Context, bookmarks map[int32]Bookmark) error {
	lost, err := c.p.findTruncation(ctx, c.input, bookmarks)
	if err != nil {
		return err
	}
	if !lost.IsZero() {
		return fmt.Errorf("topic %s lost records: %w", c.topic, errRejoin)
	}
	return nil
}

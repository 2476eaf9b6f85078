package pipeline

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	// busyVerifyInterval is less than a server takes to restart, so no batch follows a restart unchecked.
	busyVerifyInterval = 200 * time.Millisecond
	// idleVerifyInterval is how soon a stage with no work notices that a server has lost data.
	idleVerifyInterval = 3 * time.Second
)

// verifier is a worker whose position can be checked against the servers.
type verifier interface {
	worker
	// verify gives errRejoin if a server has lost what the position rests on.
	verify(ctx context.Context) error
}

// verifiedWorker checks a worker's position before its batches, and while none come.
type verifiedWorker struct {
	verifier
	consumer   *consumer
	verifiedAt time.Time
}

func (c *consumer) verified(w verifier) worker {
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
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	err := w.verify(ctx)
	if errors.Is(err, errRejoin) {
		return err
	}
	w.verifiedAt = time.Now()
	if err != nil {
		// The next batch must not count this try as a check.
		w.verifiedAt = w.verifiedAt.Add(-busyVerifyInterval)
	}
	return nil
}

func (w *stageWorker[E]) verify(ctx context.Context) error {
	pipe := w.consumer.p.Redis().Pipeline()
	versions, marks := map[int32]*redis.SliceCmd{}, map[int32]Bookmark{}
	for id, pt := range w.owned {
		versions[id] = pipe.HMGet(ctx, pt.store.checkpoint(), "version")
		marks[id] = bookmarkOf(pt.saved.checkpoint)
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return fmt.Errorf("read checkpoints: %w", err)
	}
	for id, reply := range versions {
		var stored struct {
			Version int64 `redis:"version"`
		}
		if err := reply.Scan(&stored); err != nil {
			return fmt.Errorf("decode checkpoint: %w", err)
		}
		if stored.Version < w.owned[id].saved.version {
			return fmt.Errorf("the state of partition %d went back: %w", id, errRejoin)
		}
	}
	return w.consumer.verifyLog(ctx, marks)
}

func (c *consumer) verifyLog(ctx context.Context, marks map[int32]Bookmark) error {
	cuts, err := c.p.truncations(ctx, c.topic, marks)
	if len(cuts) > 0 {
		return fmt.Errorf("topic %s lost records: %w", c.topic, errRejoin)
	}
	return err
}

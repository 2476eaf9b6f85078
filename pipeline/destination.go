package pipeline

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// Destination keeps a Sink's bookmarks in the server that holds its effects. A server that loses
// writes then loses the bookmarks with them, which makes the sink rewind.
type Destination interface {
	// Bookmarks gives the last that were saved, by partition.
	Bookmarks(ctx context.Context) (map[int32]Bookmark, error)
	// SaveBookmarks replaces those of the given partitions.
	SaveBookmarks(ctx context.Context, marks map[int32]Bookmark) error
	// Rewinding is called before the sink goes back. It may be called again for one event.
	Rewinding(ctx context.Context, rewind Rewind) error
}

// Rewind says why a Sink goes back, and what it can still read.
type Rewind struct {
	// Truncated says that the broker lost records, so that new ones have offsets that were seen before.
	Truncated bool
	// Missing holds, for each partition whose effects the destination lacks, the offset that they had reached.
	Missing map[int32]int64
	// Newest is the time of the newest record that the destination has a bookmark for, or zero.
	Newest time.Time
	// Expired says that some of the missing records are no longer in the topic.
	Expired bool
	// Oldest is the time of the oldest record that is still there, or zero.
	Oldest time.Time
	// Unmarked says that the destination has no bookmarks at all.
	Unmarked bool
}

// bookmarkWorker saves a bookmark after each of a sink's batches, and starts from the last.
type bookmarkWorker struct {
	worker
	consumer    *consumer
	input       string
	destination Destination
	// owned holds the bookmarks as they were last saved.
	owned map[int32]Bookmark
}

// bookmarked gives w unchanged if there is no destination.
func (c *consumer) bookmarked(w worker, input string, destination Destination) worker {
	if destination == nil {
		return w
	}
	return c.verified(&bookmarkWorker{
		worker: w, consumer: c, input: input, destination: destination, owned: map[int32]Bookmark{},
	})
}

func (w *bookmarkWorker) assign(ctx context.Context, offsets map[int32]kgo.Offset) error {
	c := w.consumer
	logs, err := c.p.boundsOf(ctx, w.input, commitsOf(offsets))
	if err != nil {
		return err
	}
	stored, err := w.destination.Bookmarks(ctx)
	if err != nil {
		return err
	}
	marks := map[int32]Bookmark{}
	for id, log := range logs {
		marks[id] = Bookmark{LogID: log.id}
		if stored[id].LogID == log.id {
			marks[id] = stored[id]
		}
	}
	cuts, err := c.p.truncations(ctx, c.topic, marks)
	if err != nil {
		return err
	}
	if err := w.announce(ctx, logs, marks, cuts, len(stored) == 0); err != nil {
		return err
	}

	for id, cut := range cuts {
		c.warnOfTruncation(id, marks[id].Offset, cut)
		marks[id] = Bookmark{LogID: marks[id].LogID, Offset: cut, NewestMs: marks[id].NewestMs}
	}
	for id, mark := range marks {
		mark.Offset = max(mark.Offset, logs[id].start)
		marks[id] = mark
	}
	changed := maps.Clone(marks)
	maps.DeleteFunc(changed, func(id int32, mark Bookmark) bool { return mark == stored[id] })
	if err := w.save(ctx, changed); err != nil {
		return err
	}
	for id, mark := range marks {
		log := logs[id]
		if log.committed > mark.Offset {
			c.commitBack(id, mark.Offset)
		}
		w.owned[id] = mark
		offsets[id] = kgo.NewOffset().At(min(mark.Offset, max(log.committed, log.start)))
	}
	return w.worker.assign(ctx, offsets)
}

// announce tells the destination of a rewind, if there is one.
func (w *bookmarkWorker) announce(
	ctx context.Context, logs map[int32]logBounds, marks map[int32]Bookmark, cuts map[int32]int64, unmarked bool,
) error {
	rewind := Rewind{Truncated: len(cuts) > 0, Missing: map[int32]int64{}, Unmarked: unmarked}
	var newestMs int64
	fromStart := map[int32]int64{}
	for id, log := range logs {
		newestMs = max(newestMs, marks[id].NewestMs)
		if _, isCut := cuts[id]; !isCut && log.hasCommitPast(marks[id].Offset) {
			rewind.Missing[id], fromStart[id] = log.committed, 0
			rewind.Expired = rewind.Expired || marks[id].Offset < log.start
		}
	}
	if !rewind.Truncated && len(rewind.Missing) == 0 {
		return nil
	}
	if newestMs > 0 {
		rewind.Newest = time.UnixMilli(newestMs)
	}
	firsts, err := w.consumer.p.offsetsAt(ctx, w.consumer.topic, fromStart)
	if err != nil {
		return err
	}
	for _, first := range firsts {
		if first.Offset >= 0 {
			rewind.Oldest = earlier(rewind.Oldest, time.UnixMilli(first.Timestamp))
		}
	}
	return w.destination.Rewinding(ctx, rewind)
}

func (w *bookmarkWorker) revoke(partitions []int32) {
	for _, id := range partitions {
		delete(w.owned, id)
	}
	w.worker.revoke(partitions)
}

func (w *bookmarkWorker) process(ctx context.Context, fetched []kgo.FetchPartition) error {
	if err := w.worker.process(ctx, fetched); err != nil || len(fetched) == 0 {
		return err
	}
	next := map[int32]Bookmark{}
	for _, partition := range fetched {
		id := partition.Partition
		mark := w.owned[id]
		mark.Offset = max(mark.Offset, lastRecord(partition).Offset+1)
		mark.NewestMs = newestOf(max(mark.NewestMs, next[id].NewestMs), partition.Records)
		next[id] = mark
	}
	err := w.consumer.persist(ctx, func() error { return w.advance(ctx, next) })
	if err == nil {
		maps.Copy(w.owned, next)
	}
	return err
}

// advance looks at the stored bookmarks first, because new ones would hide that the destination went back.
func (w *bookmarkWorker) advance(ctx context.Context, next map[int32]Bookmark) error {
	stored, err := w.load(ctx)
	if err != nil {
		return err
	}
	// A partition's next owner may be further on already.
	ahead := maps.Clone(next)
	maps.DeleteFunc(ahead, func(id int32, mark Bookmark) bool { return mark.Offset <= stored[id].Offset })
	return w.save(ctx, ahead)
}

func (w *bookmarkWorker) save(ctx context.Context, marks map[int32]Bookmark) error {
	if len(marks) == 0 {
		return nil
	}
	return w.destination.SaveBookmarks(ctx, marks)
}

// load gives errRejoin if a bookmark that was saved is gone.
func (w *bookmarkWorker) load(ctx context.Context) (map[int32]Bookmark, error) {
	stored, err := w.destination.Bookmarks(ctx)
	if err != nil {
		return nil, err
	}
	for id, mark := range w.owned {
		if stored[id].LogID != mark.LogID || stored[id].Offset < mark.Offset {
			return nil, fmt.Errorf("the destination lost writes from partition %d: %w", id, errRejoin)
		}
	}
	return stored, nil
}

func (w *bookmarkWorker) verify(ctx context.Context) error {
	if err := w.consumer.verifyLog(ctx, w.owned); err != nil {
		return err
	}
	_, err := w.load(ctx)
	return err
}

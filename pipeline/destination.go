package pipeline

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// Destination keeps a Sink's bookmarks in the same server as the sink's effects. If that server loses
// writes it loses the bookmarks with them, which makes the sink rewind and repeat the lost effects.
type Destination interface {
	// Bookmarks gives the last bookmarks that were saved, by partition.
	Bookmarks(ctx context.Context) (map[int32]Bookmark, error)
	// SaveBookmarks replaces the bookmarks of the given partitions.
	SaveBookmarks(ctx context.Context, bookmarks map[int32]Bookmark) error
	// Rewinding is called before the sink goes back. It may be called more than once for the same loss.
	Rewinding(ctx context.Context, rewind Rewind) error
}

// Rewind says why a Sink goes back, and what it can still read.
type Rewind struct {
	// Truncated says that the broker lost records, so that new ones have offsets that were seen before.
	Truncated bool
	// Missing holds, for each partition whose effects the destination lost, the offset that the sink had reached.
	Missing map[int32]int64
	// Newest is the time of the newest record that the destination has a bookmark for, or zero.
	Newest time.Time
	// Expired says that some of the missing records are no longer in the topic.
	Expired bool
	// Oldest is the time of the oldest record that the Missing partitions still hold, or zero.
	Oldest time.Time
	// Unmarked says that the destination has no bookmarks at all.
	Unmarked bool
}

// bookmarkWorker wraps a sink's worker. It saves bookmarks after each batch, and starts from the last ones.
type bookmarkWorker struct {
	worker
	consumer    *consumer
	destination Destination
	// owned holds the bookmarks as this process last saved them.
	owned map[int32]Bookmark
}

func (c *consumer) withBookmarks(w worker, destination Destination) *bookmarkWorker {
	return &bookmarkWorker{worker: w, consumer: c, destination: destination, owned: map[int32]Bookmark{}}
}

func (w *bookmarkWorker) assign(ctx context.Context, offsets map[int32]kgo.Offset) error {
	c := w.consumer
	logs, err := c.p.boundsOf(ctx, c.input, commitsOf(offsets))
	if err != nil {
		return err
	}
	stored, err := w.destination.Bookmarks(ctx)
	if err != nil {
		return err
	}
	bookmarks := usableBookmarks(stored, logs)
	lost, err := c.p.findTruncation(ctx, c.input, bookmarks)
	if err != nil {
		return err
	}
	rewind := rewindOf(logs, bookmarks, lost)
	rewind.Unmarked = len(stored) == 0
	if err := w.announce(ctx, rewind); err != nil {
		return err
	}

	changed := map[int32]Bookmark{}
	for id, bookmark := range bookmarks {
		if firstLost, isTruncated := lost.firstLost[id]; isTruncated {
			c.warnOfTruncation(id, bookmark.Offset, firstLost)
			bookmark.Offset = firstLost
		}
		bookmark.Offset = max(bookmark.Offset, logs[id].start)
		bookmarks[id] = bookmark
		if bookmark != stored[id] {
			changed[id] = bookmark
		}
	}
	if err := w.save(ctx, changed); err != nil {
		return err
	}
	for id, bookmark := range bookmarks {
		log := logs[id]
		if log.committed > bookmark.Offset {
			c.moveCommitBack(id, bookmark.Offset)
		}
		w.owned[id] = bookmark
		offsets[id] = kgo.NewOffset().At(min(bookmark.Offset, max(log.committed, log.start)))
	}
	return w.worker.assign(ctx, offsets)
}

// usableBookmarks gives a bookmark for each log: the stored one if it is about that log, or else one at the start.
func usableBookmarks(stored map[int32]Bookmark, logs map[int32]logBounds) map[int32]Bookmark {
	bookmarks := map[int32]Bookmark{}
	for id, log := range logs {
		if stored[id].LogID == log.logID {
			bookmarks[id] = stored[id]
		} else {
			bookmarks[id] = Bookmark{LogID: log.logID}
		}
	}
	return bookmarks
}

// rewindOf compares bookmarks with their logs. It leaves out Oldest and Unmarked.
func rewindOf(logs map[int32]logBounds, bookmarks map[int32]Bookmark, lost Truncation) Rewind {
	rewind := Rewind{Truncated: !lost.IsZero(), Missing: map[int32]int64{}}
	var newestMs int64
	for id, log := range logs {
		bookmark := bookmarks[id]
		newestMs = max(newestMs, bookmark.NewestMs)
		if !lost.affects(id) && log.hasCommitPast(bookmark.Offset) {
			rewind.Missing[id] = log.committed
			rewind.Expired = rewind.Expired || bookmark.Offset < log.start
		}
	}
	if newestMs > 0 {
		rewind.Newest = time.UnixMilli(newestMs)
	}
	return rewind
}

// announce fills in a rewind's Oldest and passes it to the destination, unless nothing was lost.
func (w *bookmarkWorker) announce(ctx context.Context, rewind Rewind) error {
	if !rewind.Truncated && len(rewind.Missing) == 0 {
		return nil
	}
	fromTimeZero := map[int32]int64{}
	for id := range rewind.Missing {
		fromTimeZero[id] = 0
	}
	firstRecords, err := w.consumer.p.broker.OffsetsAt(ctx, w.consumer.input, fromTimeZero)
	if err != nil {
		return err
	}
	for _, first := range firstRecords {
		rewind.Oldest = earlier(rewind.Oldest, time.UnixMilli(first.TimeMs))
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
		bookmark := w.owned[id]
		bookmark.Offset = max(bookmark.Offset, lastRecord(partition).Offset+1)
		bookmark.NewestMs = newestOf(max(bookmark.NewestMs, next[id].NewestMs), partition.Records)
		next[id] = bookmark
	}
	if err := w.consumer.persist(ctx, func() error { return w.advance(ctx, next) }); err != nil {
		return err
	}
	maps.Copy(w.owned, next)
	return nil
}

// advance saves new bookmarks. It checks the stored ones first, because new ones would hide a loss of writes.
func (w *bookmarkWorker) advance(ctx context.Context, next map[int32]Bookmark) error {
	stored, err := w.load(ctx)
	if err != nil {
		return err
	}
	// A partition's next owner may be further on already.
	ahead := maps.Clone(next)
	maps.DeleteFunc(ahead, func(id int32, bookmark Bookmark) bool { return bookmark.Offset <= stored[id].Offset })
	return w.save(ctx, ahead)
}

func (w *bookmarkWorker) save(ctx context.Context, bookmarks map[int32]Bookmark) error {
	if len(bookmarks) == 0 {
		return nil
	}
	return w.destination.SaveBookmarks(ctx, bookmarks)
}

// load gives the stored bookmarks, or errRejoin if one that this process saved is gone.
func (w *bookmarkWorker) load(ctx context.Context) (map[int32]Bookmark, error) {
	stored, err := w.destination.Bookmarks(ctx)
	if err != nil {
		return nil, err
	}
	for id, bookmark := range w.owned {
		if stored[id].LogID != bookmark.LogID || stored[id].Offset < bookmark.Offset {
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

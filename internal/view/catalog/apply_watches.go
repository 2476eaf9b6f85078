package catalog

import (
	"context"
	_ "embed"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/view/watchlist"
	"github.com/pricetide/pricetide/schemas"
)

var (
	//go:embed lua/apply_watch.lua
	applyWatchSource string
	applyWatch       = redis.NewScript(applyWatchSource)

	//go:embed lua/list_watch.lua
	listWatchSource string
	listWatch       = redis.NewScript(listWatchSource)

	//go:embed lua/summarize_subject.lua
	summarizeSubjectSource string
	summarizeSubject       = redis.NewScript(summarizeSubjectSource)
)

// Subject is a watched item or route.
type Subject struct {
	Item *schemas.Item
	// ActiveWatches is the number of active watches.
	ActiveWatches int
	// Revision changes when a route gains a range of dates.
	Revision int64
}

// Applied is the state that ApplyWatches left.
type Applied struct {
	// Deleted says for each record whether its watch is deleted now, by this record or another.
	Deleted []bool
	// Subjects holds each known subject of the records once, even if the records changed nothing.
	Subjects []Subject
}

// ApplyWatches applies valid records of the watches topic for the index stage. It takes one round trip, and one
// more if an edit lost to a deletion. Applying a watch again after it has expired removes its target.
func (c *Catalog) ApplyWatches(
	ctx context.Context, now time.Time, records []Versioned[*schemas.Watch],
) (Applied, error) {
	subjectIDs := distinctSubjects(records)
	summaries := make([]*redis.Cmd, len(subjectIDs))
	deleted, err := c.applyWatches(ctx, now, records, func(pipe redis.Pipeliner) {
		for i, id := range subjectIDs {
			keys := []string{recordsKey(id), targetsKey(id), itemKey(id), searchesKey(id)}
			summaries[i] = summarizeSubject.EvalSha(ctx, pipe, keys, deletionMarkerTTL.Seconds())
		}
	})
	if err != nil {
		return Applied{}, err
	}
	applied := Applied{Deleted: deleted}
	for i, id := range subjectIDs {
		summary, _ := summaries[i].Slice()
		if len(summary) == 0 {
			continue // The subject is unknown.
		}
		subject, err := decodeSummary(summary, id)
		if err != nil {
			return Applied{}, fmt.Errorf("reading subject %d: %w", id, err)
		}
		applied.Subjects = append(applied.Subjects, subject)
	}
	return applied, nil
}

// distinctSubjects returns the ids of the records' subjects, in order of first appearance.
func distinctSubjects(records []Versioned[*schemas.Watch]) []uint64 {
	var ids []uint64
	seen := make(map[uint64]bool)
	for _, record := range records {
		if id := SubjectOf(record.Event); !seen[id] {
			seen[id] = true
			ids = append(ids, id)
		}
	}
	return ids
}

// decodeSummary reads the reply of the summarizeSubject script.
func decodeSummary(summary []any, subjectID uint64) (Subject, error) {
	targets, _ := summary[0].(int64)
	storedItem, _ := summary[1].(string)
	revision, _ := summary[2].(int64)
	item, err := decodeItem(storedItem, subjectID)
	return Subject{Item: item, ActiveWatches: int(targets), Revision: revision}, err
}

// applyWatches applies records, and reports for each whether its watch is deleted now.
// The commands that queueAfter adds are sent in the same round trip, after the writes.
func (c *Catalog) applyWatches(
	ctx context.Context, now time.Time, records []Versioned[*schemas.Watch], queueAfter func(redis.Pipeliner),
) ([]bool, error) {
	writes := make([]watchWrite, len(records))
	for i, record := range records {
		write, err := newWatchWrite(record, now)
		if err != nil {
			return nil, fmt.Errorf("encoding watch %d: %w", record.Event.GetId(), err)
		}
		writes[i] = write
	}
	replies := make([]*redis.Cmd, len(writes))
	err := c.pipelined(ctx, func(pipe redis.Pipeliner) {
		for i, write := range writes {
			replies[i] = write.queue(ctx, pipe)
		}
		queueAfter(pipe)
	}, applyWatch, listWatch, summarizeSubject)
	if err != nil {
		return nil, fmt.Errorf("saving watches: %w", err)
	}

	// The user's list is in another cluster slot than the deletion marker, so its script cannot see the marker.
	// An edit that lost to a deletion has therefore put its watch back on the list.
	deleted := make([]bool, len(writes))
	err = c.pipelined(ctx, func(pipe redis.Pipeliner) {
		for i, write := range writes {
			deleted[i], _ = replies[i].Bool()
			if deleted[i] && !write.watch.GetDeleted() {
				write.queueUnlist(ctx, pipe)
			}
		}
	}, listWatch)
	if err != nil {
		return nil, fmt.Errorf("unlisting deleted watches: %w", err)
	}
	return deleted, nil
}

// watchWrite is a watch, encoded for the scripts. For a deletion, record and item are empty.
type watchWrite struct {
	watch        *schemas.Watch
	record, item []byte
	active       bool
}

func newWatchWrite(record Versioned[*schemas.Watch], now time.Time) (write watchWrite, err error) {
	write = watchWrite{watch: record.Event, active: watchlist.IsActive(record.Event, now)}
	if record.Event.GetDeleted() {
		return write, nil
	}
	write.record, err = encodeWatch(record.Event, record.Version)
	if err != nil {
		return write, err
	}
	write.item, err = encodeItem(record.Event.GetItem())
	return write, err
}

// queue adds the write to a pipeline, and returns the reply that says whether the watch is deleted.
// A watch is listed before it is saved, and unlisted after it is deleted. So when an edit and a deletion race,
// the one that reaches the subject last also decides what the list holds.
func (w watchWrite) queue(ctx context.Context, pipe redis.Pipeliner) *redis.Cmd {
	if w.watch.GetDeleted() {
		reply := w.queueApply(ctx, pipe)
		w.queueUnlist(ctx, pipe)
		return reply
	}
	w.queueList(ctx, pipe)
	return w.queueApply(ctx, pipe)
}

func (w watchWrite) queueApply(ctx context.Context, pipe redis.Pipeliner) *redis.Cmd {
	ref := RefOf(w.watch)
	keys := []string{
		recordsKey(ref.SubjectID),
		targetsKey(ref.SubjectID),
		itemKey(ref.SubjectID),
		watchMarkerKey(ref),
		searchesKey(ref.SubjectID),
	}
	args := []any{ident.Pack(ref.WatchID), w.record, w.item, w.active, deletionMarkerTTL.Seconds()}
	return applyWatch.EvalSha(ctx, pipe, keys, args...)
}

func (w watchWrite) queueList(ctx context.Context, pipe redis.Pipeliner) {
	keys := []string{listKey(w.watch.GetUserId())}
	watchID := ident.Pack(w.watch.GetId())
	subjectID := ident.Pack(SubjectOf(w.watch))
	createdAt := appendUint48(nil, w.watch.GetCreatedAtMs())
	listWatch.EvalSha(ctx, pipe, keys, watchID, subjectID, createdAt, listOf(w.watch))
}

func (w watchWrite) queueUnlist(ctx context.Context, pipe redis.Pipeliner) {
	listWatch.EvalSha(ctx, pipe, []string{listKey(w.watch.GetUserId())}, ident.Pack(w.watch.GetId()))
}

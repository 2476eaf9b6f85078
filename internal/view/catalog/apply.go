package catalog

import (
	"context"
	_ "embed" // For the scripts.
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/watchlist"
	"github.com/pricetide/pricetide/schemas"
)

var (
	//go:embed lua/apply_watch.lua
	applyWatchSource string
	applyWatch       = redis.NewScript(applyWatchSource)

	//go:embed lua/list_watch.lua
	listWatchSource string
	listWatch       = redis.NewScript(listWatchSource)

	//go:embed lua/census.lua
	censusSource string
	census       = redis.NewScript(censusSource)
)

// Subject is something watched, with the number of its active watches.
type Subject struct {
	Item    *schemas.Item
	Targets int
	// Revision changes when a route gains a range of dates.
	Revision int64
}

// Applied is the state that some watch records left.
type Applied struct {
	// Deleted says for each record whether its watch is deleted now, by this record or another.
	Deleted []bool
	// Subjects holds each known subject of the records once, also if they changed nothing.
	Subjects []Subject
}

// ApplyWatches applies valid records of the watches topic for the index stage, in one round trip
// (and one more if an edit lost to a deletion). A record that is applied again after it
// has expired loses its target.
func (c *Catalog) ApplyWatches(ctx context.Context, now time.Time, records []Versioned[*schemas.Watch]) (Applied, error) {
	var subjectIDs []uint64
	counts := make(map[uint64]*redis.Cmd)
	for _, record := range records {
		id := SubjectOf(record.Event)
		if _, seen := counts[id]; !seen {
			subjectIDs, counts[id] = append(subjectIDs, id), nil
		}
	}
	deleted, err := c.applyWatches(ctx, now, records, func(pipe redis.Pipeliner) {
		for _, id := range subjectIDs {
			counts[id] = census.EvalSha(ctx, pipe, []string{recordsKey(id), targetsKey(id), itemKey(id), wantedKey(id)}, markerLife.Seconds())
		}
	})
	if err != nil {
		return Applied{}, err
	}
	applied := Applied{Deleted: deleted}
	for _, id := range subjectIDs {
		reply, _ := counts[id].Slice()
		if len(reply) == 0 {
			continue
		}
		targets, _ := reply[0].(int64)
		stored, _ := reply[1].(string)
		revision, _ := reply[2].(int64)
		item, err := decodeItem(stored, id)
		if err != nil {
			return Applied{}, fmt.Errorf("reading subject %d: %w", id, err)
		}
		applied.Subjects = append(applied.Subjects, Subject{Item: item, Targets: int(targets), Revision: revision})
	}
	return applied, nil
}

// applyWatches tells for each record whether its watch is deleted now. What then queues is sent along.
func (c *Catalog) applyWatches(ctx context.Context, now time.Time, records []Versioned[*schemas.Watch], then func(redis.Pipeliner)) ([]bool, error) {
	writes := make([]watchWrite, len(records))
	for i, record := range records {
		var err error
		if writes[i], err = newWatchWrite(record, now); err != nil {
			return nil, fmt.Errorf("encoding watch %d: %w", record.Event.GetId(), err)
		}
	}
	replies := make([]*redis.Cmd, len(writes))
	err := c.pipelined(ctx, func(pipe redis.Pipeliner) {
		for i, write := range writes {
			replies[i] = write.queue(ctx, pipe)
		}
		then(pipe)
	}, applyWatch, listWatch, census)
	if err != nil {
		return nil, fmt.Errorf("saving watches: %w", err)
	}

	// The list is in another slot than the marker, so an edit that lost has listed its watch again.
	deleted := make([]bool, len(writes))
	err = c.pipelined(ctx, func(pipe redis.Pipeliner) {
		for i, write := range writes {
			if deleted[i], _ = replies[i].Bool(); deleted[i] && !write.watch.GetDeleted() {
				write.queueUnlist(ctx, pipe)
			}
		}
	}, listWatch)
	if err != nil {
		return nil, fmt.Errorf("unlisting deleted watches: %w", err)
	}
	return deleted, nil
}

// watchWrite is a record, ready for the scripts. A deletion has no record and no item.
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
	if write.record, err = encodeWatch(record.Event, record.Version); err != nil {
		return write, err
	}
	write.item, err = encodeItem(record.Event.GetItem())
	return write, err
}

// queue lists a watch before saving it, and unlists it after deleting it. So whichever of
// a racing edit and deletion reaches the subject last also has the last word on the list.
func (w watchWrite) queue(ctx context.Context, pipe redis.Pipeliner) *redis.Cmd {
	ref := RefOf(w.watch)
	id := ident.Pack(ref.WatchID)
	if w.watch.GetDeleted() {
		defer w.queueUnlist(ctx, pipe)
	} else {
		listWatch.EvalSha(ctx, pipe, []string{listKey(w.watch.GetUserId())},
			id, ident.Pack(ref.SubjectID), appendUint48(nil, w.watch.GetCreatedAtMs()), listOf(w.watch))
	}
	keys := []string{recordsKey(ref.SubjectID), targetsKey(ref.SubjectID), itemKey(ref.SubjectID), watchMarkerKey(ref), wantedKey(ref.SubjectID)}
	return applyWatch.EvalSha(ctx, pipe, keys, id, w.record, w.item, w.active, markerLife.Seconds())
}

func (w watchWrite) queueUnlist(ctx context.Context, pipe redis.Pipeliner) {
	listWatch.EvalSha(ctx, pipe, []string{listKey(w.watch.GetUserId())}, ident.Pack(w.watch.GetId()))
}

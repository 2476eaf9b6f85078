package progress

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/pricetide/pricetide/internal/base/topics"
)

// remoteTimerGrace is how overdue a timer of another process must be to count as work, as its clock may be slow.
const remoteTimerGrace = 2 * topics.MaxClockSkew

// work is what a partition must do next: the record at an offset, or else a timer. Any progress changes it.
type work struct {
	offset int64
	timer  Timer
}

// wait is how long a partition has had the same work.
type wait struct {
	work   work
	length time.Duration
}

// sample adds the elapsed time to the wait of each partition whose work is the same as in the last sample.
func (t *Tracker) sample(ctx context.Context, elapsed time.Duration) (map[string]Progress, error) {
	inputs := t.followed()
	stages, next, err := t.unreadRecords(ctx, inputs)
	if err != nil {
		return nil, err
	}
	if err := t.addDueTimers(ctx, inputs, next); err != nil {
		return nil, err
	}
	waits := make(map[Partition]wait, len(next))
	for partition, todo := range next {
		current := wait{work: todo}
		if last, waited := t.waits[partition]; waited && last.work == todo {
			current.length = last.length + elapsed
		}
		waits[partition] = current
		stage := stages[partition.Stage]
		stage.Busy = true
		stage.Waiting = max(stage.Waiting, current.length)
		stage.Stalled = stage.Waiting >= t.stallAfter
		stages[partition.Stage] = stage
	}
	t.waits = waits
	return stages, nil
}

// unreadRecords counts each stage's unread records, and gives the first of them in each partition that has any.
func (t *Tracker) unreadRecords(
	ctx context.Context, inputs map[string]input,
) (map[string]Progress, map[Partition]work, error) {
	stages := map[string]Progress{}
	next := map[Partition]work{}
	if len(inputs) == 0 {
		return stages, next, nil // To the broker, no names would mean all topics.
	}
	var inputTopics, groups []string
	for stage, in := range inputs {
		inputTopics = append(inputTopics, in.topic)
		groups = append(groups, t.broker.Group(stage))
	}
	slices.Sort(inputTopics)
	starts, ends, err := t.broker.ListBounds(ctx, slices.Compact(inputTopics)...)
	if err := cmp.Or(err, starts.Error(), ends.Error()); err != nil {
		return nil, nil, err
	}
	commitsByGroup := t.broker.Admin().FetchManyOffsets(ctx, groups...)
	for stage, in := range inputs {
		group := commitsByGroup[t.broker.Group(stage)]
		if group.Err != nil && !errors.Is(group.Err, kerr.GroupIDNotFound) {
			return nil, nil, fmt.Errorf("read the commits of stage %s: %w", stage, group.Err)
		}
		commits := group.Fetched[in.topic]
		progress := Progress{Started: in.local || len(commits) > 0}
		for id, end := range ends[in.topic] {
			offset := max(starts[in.topic][id].Offset, commits[id].At)
			if offset < end.Offset {
				progress.Records += end.Offset - offset
				next[Partition{stage, id}] = work{offset: offset}
			}
		}
		stages[stage] = progress
	}
	return stages, next, nil
}

// addDueTimers gives each partition that has no unread records its first timer as work, if that timer is due.
func (t *Tracker) addDueTimers(ctx context.Context, inputs map[string]input, next map[Partition]work) error {
	var caughtUp []Partition
	for stage := range inputs {
		for id := range t.broker.Partitions() {
			partition := Partition{stage, id}
			if _, hasRecords := next[partition]; !hasRecords {
				caughtUp = append(caughtUp, partition)
			}
		}
	}
	timers, err := t.firstTimers(ctx, caughtUp)
	if err != nil {
		return fmt.Errorf("read the stages' timers: %w", err)
	}
	for partition, timer := range timers {
		dueBy := time.Now()
		if !inputs[partition.Stage].local {
			dueBy = dueBy.Add(-remoteTimerGrace)
		}
		if !timer.At.After(dueBy) {
			next[partition] = work{timer: timer}
		}
	}
	return nil
}

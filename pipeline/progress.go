package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
)

const (
	samplesPerStall = 5
	sampleTimeout   = 5 * time.Second
	// remoteTimerGrace is how overdue a timer of another process must be to count as work. Its clock may be slow.
	remoteTimerGrace = 2 * maxClockSkew
)

// Progress is how a stage is getting on, in all of its processes together.
type Progress struct {
	// Started is set if the stage runs in this process or has ever finished a record.
	Started bool
	// Records is how many it has yet to finish.
	Records int64
	// Busy is set if it has records or due timers.
	Busy bool
	// Waiting is the longest that this process has seen one of the partitions have work and not move.
	// It is zero for a stage that is idle, and for one that gets through a backlog, however large.
	Waiting time.Duration
	// Stalled is set once Waiting has reached Options.StallAfter.
	Stalled bool
}

// Follow adds a stage that reads a topic to what Progress reports. Those that run in this process are there already.
func (p *Pipeline) Follow(stage, topic string) {
	p.progress.follow(stage, input{topic: p.opts.TopicPrefix + topic})
}

// Progress gives each followed stage's progress. It asks the broker and Redis, so it needs nothing from the stages.
// A stall shows only to a caller who keeps asking, at ProgressInterval.
func (p *Pipeline) Progress(ctx context.Context) (map[string]Progress, error) {
	return p.progress.current(ctx)
}

// ProgressInterval is how often Progress has news.
func (p *Pipeline) ProgressInterval() time.Duration { return p.opts.StallAfter / samplesPerStall }

// input is what a followed stage reads.
type input struct {
	topic string
	local bool
}

type stagePartition struct {
	stage     string
	partition int32
}

// work names what a partition must do next: the record at an offset, or else a timer. Progress changes it.
type work struct {
	offset int64
	timer  redis.Z
}

// wait is how long a partition has had the same work.
type wait struct {
	work
	length time.Duration
}

// progressTracker takes one sample for all the stages and callers of a process.
type progressTracker struct {
	p *Pipeline

	inputsMu sync.Mutex
	inputs   map[string]input

	// mu is held while a sample is taken.
	mu        sync.Mutex
	waits     map[stagePartition]wait
	sampledAt time.Time
	stages    map[string]Progress
	err       error
}

func newProgressTracker(p *Pipeline) *progressTracker {
	return &progressTracker{p: p, inputs: map[string]input{}}
}

func (t *progressTracker) follow(stage string, in input) {
	t.inputsMu.Lock()
	defer t.inputsMu.Unlock()
	in.local = in.local || t.inputs[stage].local
	t.inputs[stage] = in
}

func (t *progressTracker) followed() map[string]input {
	t.inputsMu.Lock()
	defer t.inputsMu.Unlock()
	return maps.Clone(t.inputs)
}

func (t *progressTracker) current(ctx context.Context) (map[string]Progress, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	interval := t.p.ProgressInterval()
	if age := time.Since(t.sampledAt); age >= interval*3/4 {
		// The result serves other callers too, so it must not depend on this one's staying.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sampleTimeout)
		defer cancel()
		// A time in which nobody looked, as when the process was frozen, counts for little.
		t.stages, t.err = t.sample(ctx, min(age, 2*interval))
		t.sampledAt = time.Now()
	}
	return maps.Clone(t.stages), t.err
}

// sample adds the elapsed time to the wait of each partition whose work is the same as last time.
func (t *progressTracker) sample(ctx context.Context, elapsed time.Duration) (map[string]Progress, error) {
	inputs := t.followed()
	stages, next, err := t.unreadRecords(ctx, inputs)
	if err != nil {
		return nil, err
	}
	if err := t.addDueTimers(ctx, inputs, next); err != nil {
		return nil, err
	}
	waits := make(map[stagePartition]wait, len(next))
	for at, todo := range next {
		current := wait{work: todo}
		if last, waited := t.waits[at]; waited && last.work == todo {
			current.length = last.length + elapsed
		}
		waits[at] = current
		stage := stages[at.stage]
		stage.Busy, stage.Waiting = true, max(stage.Waiting, current.length)
		stage.Stalled = stage.Waiting >= t.p.opts.StallAfter
		stages[at.stage] = stage
	}
	t.waits = waits
	return stages, nil
}

// unreadRecords counts each stage's records, and gives the next one of each partition that has any.
func (t *progressTracker) unreadRecords(
	ctx context.Context, inputs map[string]input,
) (map[string]Progress, map[stagePartition]work, error) {
	stages, next := map[string]Progress{}, map[stagePartition]work{}
	if len(inputs) == 0 {
		return stages, next, nil // To the broker, no names would mean all topics.
	}
	var topics, groups []string
	for stage, in := range inputs {
		topics, groups = append(topics, in.topic), append(groups, t.p.group(stage))
	}
	slices.Sort(topics)
	starts, ends, err := t.p.listBounds(ctx, slices.Compact(topics)...)
	if err = cmp.Or(err, starts.Error(), ends.Error()); err != nil {
		return nil, nil, err
	}
	commits := t.p.admin.FetchManyOffsets(ctx, groups...)
	for stage, in := range inputs {
		group := commits[t.p.group(stage)]
		if group.Err != nil && !errors.Is(group.Err, kerr.GroupIDNotFound) {
			return nil, nil, fmt.Errorf("read the commits of stage %s: %w", stage, group.Err)
		}
		progress := Progress{Started: in.local || len(group.Fetched[in.topic]) > 0}
		for id, end := range ends[in.topic] {
			offset := max(starts[in.topic][id].Offset, group.Fetched[in.topic][id].At)
			if offset < end.Offset {
				progress.Records += end.Offset - offset
				next[stagePartition{stage, id}] = work{offset: offset}
			}
		}
		stages[stage] = progress
	}
	return stages, next, nil
}

// addDueTimers gives each partition that has no records its first timer as work, if that is due.
func (t *progressTracker) addDueTimers(
	ctx context.Context, inputs map[string]input, next map[stagePartition]work,
) error {
	pipe, firsts := t.p.Redis().Pipeline(), map[stagePartition]*redis.ZSliceCmd{}
	for stage := range inputs {
		for id := range t.p.partitions {
			at := stagePartition{stage, id}
			if _, hasRecords := next[at]; !hasRecords {
				firsts[at] = pipe.ZRangeWithScores(ctx, newStore(t.p, stage, id).timers(), 0, 0)
			}
		}
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return fmt.Errorf("read the stages' timers: %w", err)
	}
	for at, first := range firsts {
		dueBy := time.Now()
		if !inputs[at.stage].local {
			dueBy = dueBy.Add(-remoteTimerGrace)
		}
		if isDue(timeOf(first), dueBy) {
			next[at] = work{timer: first.Val()[0]}
		}
	}
	return nil
}

// listBounds gives where the partitions of topics start and end.
func (p *Pipeline) listBounds(ctx context.Context, topics ...string) (starts, ends kadm.ListedOffsets, err error) {
	starts, err = p.admin.ListStartOffsets(ctx, topics...)
	if err != nil {
		return nil, nil, fmt.Errorf("list start offsets: %w", err)
	}
	ends, err = p.admin.ListEndOffsets(ctx, topics...)
	if err != nil {
		return nil, nil, fmt.Errorf("list end offsets: %w", err)
	}
	return starts, ends, nil
}

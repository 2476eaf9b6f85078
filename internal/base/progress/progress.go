// Package progress measures whether stages are getting through their work.
//
// It asks only the broker and Redis, so it sees stages in other processes, and stages that hang.
package progress

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/pricetide/pricetide/internal/base/topics"
)

const (
	samplesPerStall = 5
	sampleTimeout   = 5 * time.Second
)

// Progress describes one stage, in all of its processes together.
type Progress struct {
	// Started is set if the stage runs in this process or has ever finished a record.
	Started bool
	// Records is how many records it has yet to finish.
	Records int64
	// Busy is set if it has records or due timers.
	Busy bool
	// Waiting is the longest that this process has seen one of the partitions have work and not move.
	// It is zero for a stage that is idle, and for one that is getting through a backlog, however large.
	Waiting time.Duration
	// Stalled is set once Waiting has reached the tracker's limit.
	Stalled bool
}

// Partition is one partition of one stage.
type Partition struct {
	Stage string
	ID    int32
}

// Timer is one of a stage's timers.
type Timer struct {
	Key string
	At  time.Time
}

// FirstTimers reads the earliest timer of each partition, and leaves out partitions that have none.
type FirstTimers func(context.Context, []Partition) (map[Partition]Timer, error)

// Tracker follows stages. All callers in a process share its samples. It is safe for concurrent use.
type Tracker struct {
	broker      *topics.Client
	firstTimers FirstTimers
	stallAfter  time.Duration

	inputsMu sync.Mutex
	inputs   map[string]input

	// mu is held while a sample is taken.
	mu        sync.Mutex
	waits     map[Partition]wait
	sampledAt time.Time
	stages    map[string]Progress
	err       error
}

// input is what a followed stage reads.
type input struct {
	// topic is a full name.
	topic string
	// local is set if the stage runs in this process.
	local bool
}

// NewTracker gives a tracker that counts a stage as stalled once its work has waited for stallAfter.
func NewTracker(broker *topics.Client, firstTimers FirstTimers, stallAfter time.Duration) *Tracker {
	return &Tracker{broker: broker, firstTimers: firstTimers, stallAfter: stallAfter, inputs: map[string]input{}}
}

// Follow adds a stage, which reads the named topic, to what Stages reports.
func (t *Tracker) Follow(stage, topic string) {
	t.follow(stage, input{topic: t.broker.FullName(topic)})
}

// FollowLocal is Follow for a stage that runs in this process.
func (t *Tracker) FollowLocal(stage, topic string) {
	t.follow(stage, input{topic: t.broker.FullName(topic), local: true})
}

func (t *Tracker) follow(stage string, in input) {
	t.inputsMu.Lock()
	defer t.inputsMu.Unlock()
	in.local = in.local || t.inputs[stage].local
	t.inputs[stage] = in
}

func (t *Tracker) followed() map[string]input {
	t.inputsMu.Lock()
	defer t.inputsMu.Unlock()
	return maps.Clone(t.inputs)
}

// Interval is how often Stages should be called.
func (t *Tracker) Interval() time.Duration { return t.stallAfter / samplesPerStall }

// Stages gives each followed stage's progress. A stall shows only to a caller that keeps asking, at every Interval.
func (t *Tracker) Stages(ctx context.Context) (map[string]Progress, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	// A caller that comes a little early still gets a new sample.
	maxAge := t.Interval() * 3 / 4
	if age := time.Since(t.sampledAt); age >= maxAge {
		// The sample serves other callers too, so it goes on even if this caller gives up.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sampleTimeout)
		defer cancel()
		// A long gap between samples, as when the process was frozen, is no evidence of a stall.
		elapsed := min(age, 2*t.Interval())
		t.stages, t.err = t.sample(ctx, elapsed)
		t.sampledAt = time.Now()
	}
	return maps.Clone(t.stages), t.err
}

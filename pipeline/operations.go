package pipeline

import (
	"context"
	"time"

	"github.com/pricetide/pricetide/internal/base/deadletter"
	"github.com/pricetide/pricetide/internal/base/progress"
	"github.com/pricetide/pricetide/internal/base/topics"
)

// ErrWritesRefused is wrapped by the error of CheckWrites.
var ErrWritesRefused = topics.ErrWritesRefused

type (
	// Progress describes one stage, in all of its processes together.
	Progress = progress.Progress
	// ReplayOptions pick the dead letters to replay.
	ReplayOptions = deadletter.ReplayOptions
	// ReplayCounts say what became of the dead letters.
	ReplayCounts = deadletter.ReplayCounts
)

// LogID identifies a topic's log.
func (p *Pipeline) LogID(ctx context.Context, topic string) (string, error) {
	return p.broker.LogID(ctx, topic)
}

// Lags gives how many records each stage has yet to finish.
func (p *Pipeline) Lags(ctx context.Context) (map[string]int64, error) { return p.broker.Lags(ctx) }

// CheckWrites gives an error while this process's writes do not get through.
func (p *Pipeline) CheckWrites(ctx context.Context) error {
	return p.broker.CheckWrites(ctx, p.progress.Interval())
}

// Follow adds a stage to what Progress reports.
func (p *Pipeline) Follow(stage, topic string) { p.progress.Follow(stage, topic) }

// Progress gives each followed stage's progress.
func (p *Pipeline) Progress(ctx context.Context) (map[string]Progress, error) {
	return p.progress.Stages(ctx)
}

// ProgressInterval is how often Progress should be called.
func (p *Pipeline) ProgressInterval() time.Duration { return p.progress.Interval() }

// ReplayDeadLetters hands each dead letter back to the stage that set it aside.
func (p *Pipeline) ReplayDeadLetters(ctx context.Context, opts ReplayOptions) (ReplayCounts, error) {
	return deadletter.Replay(ctx, p.broker, p.Redis(), opts)
}

// Check gives the error, if any, for which Publish would refuse an event.
func (t Topic[E]) Check(p *Pipeline, event E) error { return t.spec.Check(p.broker, event) }

// Reserve commits the start of this topic for a stage that cannot run yet.
func (t Topic[E]) Reserve(ctx context.Context, p *Pipeline, stage string) error {
	return t.spec.Reserve(ctx, p.broker, stage)
}

// PublishTombstones has compaction remove the keys of these events.
func (t Topic[E]) PublishTombstones(ctx context.Context, p *Pipeline, events ...E) error {
	return t.spec.PublishTombstones(ctx, p.broker, events...)
}

// Leftovers gives the last event of each key that needs a tombstone. The records have no position.
func (t Topic[E]) Leftovers(
	ctx context.Context, p *Pipeline, areObsolete func(context.Context, []Record[E]) ([]bool, error),
) ([]E, error) {
	return t.spec.Leftovers(ctx, p.broker, func(ctx context.Context, read []topics.Record[E]) ([]bool, error) {
		records := make([]Record[E], len(read))
		for i, record := range read {
			records[i] = Record[E]{Event: record.Event, Time: record.Time}
		}
		return areObsolete(ctx, records)
	})
}

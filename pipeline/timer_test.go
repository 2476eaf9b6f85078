package pipeline_test

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// expirer keeps a timer for each watch that has an expiry, and notes the timers that fire.
func expirer(fired *journal[string]) watchStage {
	return watchStage{Name: stageName, Input: pipeline.Watches, Handle: func(_ context.Context, batch *watchBatch) error {
		for _, record := range batch.Records {
			if key, at := ident.Format(record.Event.GetId()), record.Event.GetExpiresAtMs(); at == 0 {
				batch.Tx.StopTimer(key)
			} else {
				batch.Tx.SetTimer(key, time.UnixMilli(at))
			}
		}
		batch.Tx.AfterSave(func() { fired.add(batch.Timers...) })
		return nil
	}}
}

func expiring(id uint64, at time.Time) *schemas.Watch {
	w := watch(1, id)
	w.ExpiresAtMs = at.UnixMilli()
	return w
}

func TestTimersAreReplacedAndStopped(t *testing.T) {
	f := newFixture(t)
	var fired journal[string]
	f.run(expirer(&fired))
	f.feed(watch(1, 9))
	soon, late := time.Now().Add(time.Second), time.Now().Add(time.Hour)
	f.feed(expiring(1, soon), expiring(2, soon), expiring(3, soon), expiring(4, late))
	f.feed(watch(1, 2), expiring(3, late), expiring(4, soon.Add(50*time.Millisecond)))
	fired.expect(t, "1", "4")
}

func TestTimerSurvivesARestartAndFiresOnce(t *testing.T) {
	f := newFixture(t)
	var fired journal[string]
	stage := expirer(&fired)
	busy := newGate()
	holding := stage
	holding.Handle = func(ctx context.Context, batch *watchBatch) error {
		busy.pass(ctx)
		return stage.Handle(ctx, batch)
	}
	f.publish(expiring(1, time.Now()))
	cancel, ended := f.start(f.process, holding)
	receive(f, busy.reached)
	cancel()
	busy.open()
	f.must(receive(f, ended))
	fired.expect(t)

	stop := f.run(stage)
	fired.expect(t, "1")
	stop()
	f.run(stage)
	f.feed(expiring(2, time.Now()))
	fired.expect(t, "1", "2")
}

func TestTimerNeverFiresEarly(t *testing.T) {
	f := newFixture(t)
	var due time.Time
	var early journal[bool]
	const rounds = 30
	f.run(watchStage{Name: stageName, Input: pipeline.Watches, Handle: func(_ context.Context, batch *watchBatch) error {
		early.add(batch.Now.Before(due))
		if len(early.all()) < rounds {
			due = time.Now().Truncate(time.Millisecond).Add(11*time.Millisecond - time.Microsecond)
			batch.Tx.SetTimer("tick", due)
		}
		return nil
	}})
	f.feed(watch(1, 1))
	early.expect(t, make([]bool, rounds)...)
}

func TestTimerDoesNotOvertakeABacklog(t *testing.T) {
	f := newFixture(t)
	const backlog = 25_000 // More than one batch.
	busy, seenAtTimer := newGate(), make(chan int, 1)
	seen := 0
	f.publish(watch(1, 1))
	f.run(watchStage{Name: stageName, Input: pipeline.Watches, Handle: func(ctx context.Context, batch *watchBatch) error {
		if seen == 0 {
			busy.pass(ctx)
			batch.Tx.SetTimer("after the backlog", time.Now())
		}
		if seen += len(batch.Records); len(batch.Timers) > 0 {
			seenAtTimer <- seen
		}
		return nil
	}})
	receive(f, busy.reached)
	// This record answers the fetch in flight, which so knows nothing of the rest.
	f.publish(watch(1, 2))
	f.publish(slices.Repeat([]*schemas.Watch{watch(1, 3)}, backlog)...)
	busy.open()
	if got := receive(f, seenAtTimer); got != backlog+2 {
		t.Errorf("the timer fired after %d records, want %d", got, backlog+2)
	}
}

func TestOverdueTimersDoNotStarveRecords(t *testing.T) {
	f := newFixture(t)
	var fired atomic.Int32
	f.run(counter(func(_ context.Context, batch *watchBatch) error {
		fired.Add(int32(len(batch.Timers)))
		batch.Tx.SetTimer("always", time.UnixMilli(1))
		return nil
	}))
	for round := range int32(3) {
		f.feed(watch(1, 1))
		f.eventually("timers", func() bool { return fired.Load() > 5*round })
	}
	f.expectCounts(3)
}

func TestMoreTimersThanOneBatchHolds(t *testing.T) {
	f := newFixture(t)
	var fired journal[string]
	watches := make([]*schemas.Watch, 6_000)
	for i := range watches {
		watches[i] = expiring(uint64(i+1), time.Now())
	}
	f.publish(watches...)
	f.run(expirer(&fired))
	f.eventually("every timer", func() bool { return len(fired.all()) >= len(watches) })
	if all := slices.Sorted(slices.Values(fired.all())); len(all) != len(watches) || len(slices.Compact(all)) != len(watches) {
		t.Error("some timers fired twice")
	}
}

func TestWaitingForATimerDoesNoWork(t *testing.T) {
	f := newFixture(t)
	var fired journal[string]
	f.run(expirer(&fired))
	f.feed(expiring(1, time.Now()), expiring(2, time.Now().Add(time.Hour)))
	fired.expect(t, "1")

	var requests atomic.Int32
	for _, key := range []kmsg.Key{kmsg.ListOffsets, kmsg.OffsetCommit} {
		f.cluster.ControlKey(key.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
			requests.Add(1)
			return nil, nil, false
		})
	}
	commands := func() string { return f.redis.InfoMap(f.ctx, "commandstats").Item("Commandstats", "cmdstat_exec") }
	before := commands()
	time.Sleep(300 * time.Millisecond)
	if after := commands(); before == "" || after != before || requests.Load() > 0 {
		t.Errorf("an idle stage made %d requests, and its saves went from %q to %q", requests.Load(), before, after)
	}
}

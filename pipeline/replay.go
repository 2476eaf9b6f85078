package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
)

const (
	replayBatch = 1_000
	// A letter is claimed for a short time while it is being replayed, so that a crash loses none.
	// Once replayed, it is remembered for longer than the dead-letter topic keeps it.
	replayClaimLife = time.Minute
	replayedLife    = 60 * day
)

// ReplayOptions pick the dead letters to replay.
type ReplayOptions struct {
	// Stage, if set, leaves out the letters of all other stages.
	Stage string
	// DryRun only counts.
	DryRun bool
}

// ReplayCounts say what became of the dead letters.
type ReplayCounts struct {
	// Replayed went back to their stages. Those that fail again become new dead letters.
	Replayed int
	// Earlier were replayed by another run.
	Earlier int
	// Superseded came from a compacted topic, where a later record has replaced them.
	Superseded int
	// Unusable are not valid events of their topic.
	Unusable int
}

// letter is a record of the dead-letter topic.
type letter struct {
	id           string
	stage, topic string
	partition    int32
	offset       int64
	key, value   []byte
	isTimer      bool
}

// source is a topic that letters come from.
type source interface {
	Name() string
	isCompacted() bool
	readAll(ctx context.Context, p *Pipeline, visit func([]*kgo.Record) error) error
	// home gives the partition that a value belongs in, or an error if it is not a valid event.
	home(p *Pipeline, value []byte) (int32, error)
}

var sources = []source{Users, Watches, Observations, Changes, Prices, Alerts, Deliveries}

func (t Topic[E]) isCompacted() bool { return t.key != nil }

func (t Topic[E]) home(p *Pipeline, value []byte) (int32, error) {
	event := newMessage[E]()
	if err := proto.Unmarshal(value, event); err != nil {
		return 0, err
	}
	return p.partitionFor(t.route(event)), cmp.Or(t.validate(event), validateArrival(event, time.Now()))
}

// ReplayDeadLetters hands each dead letter back to the stage that set it aside, and to no other.
// It skips those that were replayed before, so it is safe to run again, also at the same time.
func (p *Pipeline) ReplayDeadLetters(ctx context.Context, opts ReplayOptions) (ReplayCounts, error) {
	r := &replay{p: p, opts: opts}
	byTopic := map[string][]letter{}
	err := Topic[*emptypb.Empty]{name: DeadLetters}.readAll(ctx, p, func(raws []*kgo.Record) error {
		for _, raw := range raws {
			l, err := letterOf(raw)
			switch {
			case l.stage == "", opts.Stage != "" && l.stage != opts.Stage:
			case err != nil:
				r.counts.Unusable++
			default:
				byTopic[l.topic] = append(byTopic[l.topic], l)
			}
		}
		return nil
	})
	if err != nil {
		return r.counts, err
	}
	for _, from := range sources {
		if err := r.run(ctx, from, byTopic[p.opts.TopicPrefix+from.Name()]); err != nil {
			return r.counts, fmt.Errorf("replay to %s: %w", from.Name(), err)
		}
	}
	return r.counts, nil
}

// letterOf gives an error for a letter that holds neither an input record nor a timer.
func letterOf(raw *kgo.Record) (letter, error) {
	l := letter{
		id:        fmt.Sprintf("%d-%d-%d", raw.Partition, raw.Offset, raw.Timestamp.UnixMilli()),
		partition: raw.Partition, key: raw.Key, value: raw.Value,
	}
	l.stage, _ = headerOf(raw, stageHeader)
	l.topic, _ = headerOf(raw, topicHeader)
	_, l.isTimer = headerOf(raw, timerHeader)
	var err error
	l.offset, err = numberHeader(raw, offsetHeader)
	if err == nil && l.offset == noOffset && !l.isTimer {
		err = errors.New("it never was a record of its topic")
	}
	return l, err
}

// replay is one run over the dead letters.
type replay struct {
	p      *Pipeline
	opts   ReplayOptions
	counts ReplayCounts
}

func (r *replay) run(ctx context.Context, from source, letters []letter) error {
	isCurrent, err := r.currentRecords(ctx, from, letters)
	if err != nil {
		return err
	}
	var envelopes []*kgo.Record
	for _, l := range letters {
		home, err := from.home(r.p, l.value)
		switch {
		case l.isTimer:
			envelopes = append(envelopes, l.envelope(l.partition, from.isCompacted()))
		case err != nil, from.isCompacted() && home != l.partition:
			// An offset of another partition is no version in this one.
			r.counts.Unusable++
		case !isCurrent(l):
			r.counts.Superseded++
		default:
			envelopes = append(envelopes, l.envelope(home, from.isCompacted()))
		}
	}
	for some := range slices.Chunk(envelopes, replayBatch) {
		if err := r.send(ctx, some); err != nil {
			return err
		}
	}
	return nil
}

// currentRecords gives a test of whether a letter's record is still the last word on its key.
func (r *replay) currentRecords(ctx context.Context, from source, letters []letter) (func(letter) bool, error) {
	if !from.isCompacted() || len(letters) == 0 {
		return func(letter) bool { return true }, nil
	}
	last := map[string]*kgo.Record{}
	for _, l := range letters {
		last[string(l.key)] = &kgo.Record{Offset: noOffset}
	}
	err := from.readAll(ctx, r.p, func(raws []*kgo.Record) error {
		for _, raw := range raws {
			if last[string(raw.Key)] != nil {
				last[string(raw.Key)] = raw
			}
		}
		return nil
	})
	return func(l letter) bool {
		record := last[string(l.key)]
		return record.Offset == l.offset && bytes.Equal(payloadOf(record), l.value)
	}, err
}

// send produces the envelopes that no other run has claimed.
func (r *replay) send(ctx context.Context, envelopes []*kgo.Record) error {
	claimed, err := r.claim(ctx, envelopes)
	if err != nil {
		return fmt.Errorf("ask Redis what was replayed: %w", err)
	}
	if !r.opts.DryRun {
		limited, cancel := context.WithTimeout(ctx, replayClaimLife/2)
		defer cancel()
		if err := r.p.produce(limited, claimed); err != nil {
			return errors.Join(err, r.keepClaims(ctx, claimed, 0))
		}
		if err := r.keepClaims(ctx, claimed, replayedLife); err != nil {
			return err
		}
	}
	r.counts.Replayed += len(claimed)
	r.counts.Earlier += len(envelopes) - len(claimed)
	return nil
}

func claimKey(envelope *kgo.Record) string { return "pt:" + string(envelope.Key) }

// claim gives the envelopes that are this run's to send. A dry run only looks.
func (r *replay) claim(ctx context.Context, envelopes []*kgo.Record) ([]*kgo.Record, error) {
	pipe := r.p.Redis().Pipeline()
	holders := make([]redis.Cmder, len(envelopes))
	for i, envelope := range envelopes {
		if r.opts.DryRun {
			holders[i] = pipe.Get(ctx, claimKey(envelope))
		} else {
			ifFree := redis.SetArgs{Mode: "NX", Get: true, TTL: replayClaimLife}
			holders[i] = pipe.SetArgs(ctx, claimKey(envelope), 1, ifFree)
		}
	}
	_, _ = pipe.Exec(ctx) // Each command has its own error, and a free key is one.
	var claimed []*kgo.Record
	for i, holder := range holders {
		if errors.Is(holder.Err(), redis.Nil) {
			claimed = append(claimed, envelopes[i])
		} else if holder.Err() != nil {
			return nil, holder.Err()
		}
	}
	return claimed, nil
}

// keepClaims sets how long claims last, also after an interrupt. Zero gives them up.
func (r *replay) keepClaims(ctx context.Context, envelopes []*kgo.Record, life time.Duration) error {
	ctx = context.WithoutCancel(ctx)
	pipe := r.p.Redis().Pipeline()
	for _, envelope := range envelopes {
		pipe.Expire(ctx, claimKey(envelope), life)
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return fmt.Errorf("note in Redis what was replayed: %w", err)
	}
	return nil
}

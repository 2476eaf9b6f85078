// Package pipeline holds pricetide's topics and the one consumer loop that every stage runs in.
//
// Delivery is at least once. A [Sink] must make its own effects idempotent. A
// [Stage] gets that from this package: its state, timers, outputs and input
// offset are saved in one step. In both, a record that cannot be decoded, or
// that makes the handler panic, goes to the dead-letter topic. A batch that fails
// otherwise is retried, never skipped. A stage that has work and makes no progress
// is restarted: the handler's context ends, and a call that ignores that is left behind.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/redis/go-redis/v9"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/plugin/kprom"
)

const (
	defaultPartitions  = 4
	defaultStallAfter  = 20 * time.Second
	maxBufferedRecords = 100_000
	// linger makes one batch of the records of one call. It adds no wait, since a synchronous write ends it.
	linger = 10 * time.Millisecond
)

// Options says how to reach the broker and Redis.
type Options struct {
	// Kafka holds seed brokers, SASL and TLS.
	Kafka []kgo.Opt
	// Redis stays the caller's to close.
	Redis redis.UniversalClient
	// TopicPrefix goes before every topic and consumer group name.
	TopicPrefix string
	// Partitions applies when the topics are first created; the default is 4.
	Partitions int32
	// Replicas applies when the topics are first created; the default is the broker's.
	Replicas int16
	// Instance is a name that this process keeps over restarts and shares with no
	// other. With one, a restart takes its partitions back without waiting.
	Instance string
	// StallAfter is how long a stage may have work and make no progress before it counts as
	// stalled. It is restarted after half as long again. The default is 20 seconds.
	StallAfter time.Duration
	// Logger defaults to slog.Default.
	Logger *slog.Logger
	// Metrics defaults to a registry that nobody reads.
	Metrics prometheus.Registerer
}

// Pipeline is a connection to the topics and to the stages' state. It is safe for concurrent use.
type Pipeline struct {
	opts       Options
	producer   *kgo.Client
	admin      *kadm.Client
	partitions int32
	metrics    *metrics
	warnings   *warnings
	progress   *progressTracker
	writes     *writeTracker
}

// Connect reaches the broker and creates the topics that are missing.
func Connect(ctx context.Context, opts Options) (*Pipeline, error) {
	if opts.Redis == nil {
		return nil, errors.New("pipeline: Options.Redis is required")
	}
	opts.Logger = cmp.Or(opts.Logger, slog.Default())
	opts.Partitions = cmp.Or(opts.Partitions, defaultPartitions)
	opts.Replicas = cmp.Or(opts.Replicas, -1)
	opts.StallAfter = cmp.Or(opts.StallAfter, defaultStallAfter)
	if opts.Metrics == nil {
		opts.Metrics = prometheus.NewRegistry()
	}
	p := &Pipeline{
		opts: opts, metrics: newMetrics(opts.Metrics), warnings: newWarnings(opts.Logger), writes: &writeTracker{},
	}
	p.progress = newProgressTracker(p)

	producer, err := p.newClient(
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerLinger(linger),
		kgo.MaxBufferedRecords(maxBufferedRecords),
		kgo.UnknownTopicRetries(-1),
		kgo.WithHooks(p.writes, kprom.NewMetrics("pricetide_kafka", kprom.Registerer(opts.Metrics))),
	)
	if err != nil {
		return nil, err
	}
	p.producer, p.admin = producer, kadm.NewClient(producer)
	if p.partitions, err = p.createTopics(ctx); err != nil {
		producer.Close()
		return nil, err
	}
	return p, nil
}

// Redis gives the client that Connect was given.
func (p *Pipeline) Redis() redis.UniversalClient { return p.opts.Redis }

// Logger gives the pipeline's logger.
func (p *Pipeline) Logger() *slog.Logger { return p.opts.Logger }

// Metrics gives the registry for a stage's own metrics.
func (p *Pipeline) Metrics() prometheus.Registerer { return p.opts.Metrics }

// Ping reports whether the broker and Redis answer.
func (p *Pipeline) Ping(ctx context.Context) error {
	if err := p.producer.Ping(ctx); err != nil {
		return fmt.Errorf("broker: %w", err)
	}
	if err := p.opts.Redis.Ping(ctx).Err(); err != nil {
		return fmt.Errorf("redis: %w", err)
	}
	return nil
}

// LogID names this incarnation of a topic. Offsets compare only within one incarnation.
func (p *Pipeline) LogID(ctx context.Context, topic string) (string, error) {
	name := p.opts.TopicPrefix + topic
	metadata, err := p.admin.Metadata(ctx, name)
	if err == nil {
		err = metadata.Topics.Error()
	}
	if err != nil {
		return "", fmt.Errorf("describe topic %s: %w", name, err)
	}
	return metadata.Topics[name].ID.String(), nil
}

// Close drops the connection to the broker. Stop the stages first.
func (p *Pipeline) Close() { p.producer.Close() }

func (p *Pipeline) newClient(opts ...kgo.Opt) (*kgo.Client, error) {
	defaults := []kgo.Opt{
		kgo.ClientID("pricetide"),
		kgo.WithLogger(clientLogger{p.warnings}),
		// The default of 5 s would dominate the time to recover from a broker restart.
		kgo.MetadataMinAge(250 * time.Millisecond),
	}
	client, err := kgo.NewClient(slices.Concat(defaults, p.opts.Kafka, opts)...)
	if err != nil {
		return nil, fmt.Errorf("kafka client: %w", err)
	}
	return client, nil
}

func (p *Pipeline) group(stage string) string { return p.opts.TopicPrefix + "pricetide." + stage }

package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/redis/go-redis/v9"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pricetide/pricetide/internal/base/progress"
	"github.com/pricetide/pricetide/internal/base/topics"
	"github.com/pricetide/pricetide/pipeline/internal/checkpoint"
)

const (
	defaultPartitions = 4
	// defaultReplicas is Kafka's value for "as the broker is configured".
	defaultReplicas   = -1
	defaultStallAfter = 20 * time.Second
)

// Options says how to reach the broker and Redis.
type Options struct {
	// Kafka holds seed brokers, SASL and TLS.
	Kafka []kgo.Opt
	// Redis is required, and stays the caller's to close.
	Redis redis.UniversalClient
	// TopicPrefix goes before every topic and consumer group name. It must match pricetide's kafka.topic_prefix.
	TopicPrefix string
	// Partitions applies when the topics are first created; the default is 4.
	Partitions int32
	// Replicas applies when the topics are first created; the default is the broker's.
	Replicas int16
	// Instance is a name that this process keeps over restarts and shares with no
	// other. With one, a restarted process takes its partitions back without waiting.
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
	opts     Options
	broker   *topics.Client
	progress *progress.Tracker
	metrics  *metrics

	topicsHandle
	progressHandle
}

// A Pipeline embeds these so that topics.Of and progress.Of accept it. The local names keep the fields unexported.
type (
	topicsHandle   = topics.Handle
	progressHandle = progress.Handle
)

// Connect reaches the broker and creates the topics that are missing.
func Connect(ctx context.Context, opts Options) (*Pipeline, error) {
	if opts.Redis == nil {
		return nil, errors.New("pipeline: Options.Redis is required")
	}
	opts.Logger = cmp.Or(opts.Logger, slog.Default())
	opts.StallAfter = cmp.Or(opts.StallAfter, defaultStallAfter)
	if opts.Metrics == nil {
		opts.Metrics = prometheus.NewRegistry()
	}
	broker, err := topics.Connect(ctx, topics.Options{
		Kafka:      opts.Kafka,
		Prefix:     opts.TopicPrefix,
		Partitions: cmp.Or(opts.Partitions, defaultPartitions),
		Replicas:   cmp.Or(opts.Replicas, defaultReplicas),
		Logger:     opts.Logger,
		Metrics:    opts.Metrics,
	})
	if err != nil {
		return nil, err
	}
	p := &Pipeline{opts: opts, broker: broker, metrics: newMetrics(opts.Metrics)}
	p.progress = progress.NewTracker(broker, p.firstTimers, opts.StallAfter)
	p.topicsHandle = broker.Handle()
	p.progressHandle = p.progress.Handle()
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
	if err := p.broker.Ping(ctx); err != nil {
		return fmt.Errorf("broker: %w", err)
	}
	if err := p.opts.Redis.Ping(ctx).Err(); err != nil {
		return fmt.Errorf("redis: %w", err)
	}
	return nil
}

// Close drops the connection to the broker. Stop the stages first.
func (p *Pipeline) Close() { p.broker.Close() }

func (p *Pipeline) storage(stage string, partition int32) checkpoint.Storage {
	return checkpoint.NewStorage(p.opts.Redis, stage, partition)
}

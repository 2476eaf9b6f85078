// Package topics defines pricetide's topics and talks to the broker that holds them.
//
// Package pipeline builds its public API on this one. What only pricetide needs, such as measuring lag or
// clearing a compacted topic, is called here directly, on the client that [Of] gives.
//
// A topic's "name" never includes the installation's prefix. Its "full name" does.
package topics

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/plugin/kprom"
)

const (
	maxBufferedRecords = 100_000
	// linger makes one batch of the records of one call. It adds no wait, since a synchronous write ends it.
	linger = 10 * time.Millisecond
	// metadataMinAge replaces the default of 5 s, which would dominate the time to recover from a broker restart.
	metadataMinAge = 250 * time.Millisecond
)

// Options says how to reach the broker and how to create the topics. Only Prefix may be left out.
type Options struct {
	// Kafka holds seed brokers, SASL and TLS.
	Kafka []kgo.Opt
	// Prefix goes before every topic and consumer group name.
	Prefix string
	// Partitions and Replicas apply when the topics are first created.
	Partitions int32
	Replicas   int16
	Logger     *slog.Logger
	Metrics    prometheus.Registerer
}

// Client is a connection to the broker. It is safe for concurrent use.
type Client struct {
	opts       Options
	producer   *kgo.Client
	admin      *kadm.Client
	partitions int32
	warnings   *warnings
	writes     *writeTracker
}

// Connect reaches the broker and creates the topics that are missing.
func Connect(ctx context.Context, opts Options) (*Client, error) {
	c := &Client{opts: opts, warnings: newWarnings(opts.Logger), writes: &writeTracker{}}
	producer, err := c.NewKafkaClient(
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerLinger(linger),
		kgo.MaxBufferedRecords(maxBufferedRecords),
		kgo.UnknownTopicRetries(-1),
		kgo.WithHooks(c.writes, kprom.NewMetrics("pricetide_kafka", kprom.Registerer(opts.Metrics))),
	)
	if err != nil {
		return nil, err
	}
	c.producer = producer
	c.admin = kadm.NewClient(producer)
	c.partitions, err = c.createTopics(ctx)
	if err != nil {
		producer.Close()
		return nil, err
	}
	return c, nil
}

// NewKafkaClient gives another connection to the same broker, which the caller must close.
func (c *Client) NewKafkaClient(opts ...kgo.Opt) (*kgo.Client, error) {
	defaults := []kgo.Opt{
		kgo.ClientID("pricetide"),
		kgo.WithLogger(clientLogger{c.warnings}),
		kgo.MetadataMinAge(metadataMinAge),
	}
	client, err := kgo.NewClient(slices.Concat(defaults, c.opts.Kafka, opts)...)
	if err != nil {
		return nil, fmt.Errorf("kafka client: %w", err)
	}
	return client, nil
}

// Admin gives the broker's administrative API, which takes full names.
func (c *Client) Admin() *kadm.Client { return c.admin }

// FullName gives the name that a topic has on the broker.
func (c *Client) FullName(name string) string { return c.opts.Prefix + name }

// Group gives the name of a stage's consumer group.
func (c *Client) Group(stage string) string { return c.opts.Prefix + "pricetide." + stage }

// Ping reports whether the broker answers.
func (c *Client) Ping(ctx context.Context) error { return c.producer.Ping(ctx) }

// LogID identifies a topic's log. A topic that is deleted and created again has a new one,
// and its offsets cannot be compared with the old.
func (c *Client) LogID(ctx context.Context, name string) (string, error) {
	topic := c.FullName(name)
	metadata, err := c.admin.Metadata(ctx, topic)
	if err == nil {
		err = metadata.Topics.Error()
	}
	if err != nil {
		return "", fmt.Errorf("describe topic %s: %w", topic, err)
	}
	return metadata.Topics[topic].ID.String(), nil
}

// Produce returns once the broker has acknowledged every record. Unlike kgo's ProduceSync,
// it gives up when ctx ends even if a request is in flight.
func (c *Client) Produce(ctx context.Context, records []*kgo.Record) error {
	if len(records) == 0 {
		return nil
	}
	done := make(chan error, 1)
	go func() { done <- c.producer.ProduceSync(ctx, records...).FirstErr() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Close drops the connection.
func (c *Client) Close() { c.producer.Close() }

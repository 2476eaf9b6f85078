package connect

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/pipeline"
)

// Process is what a pipeline takes from its process rather than from config.
// Every field may be left out; see pipeline.Options.
type Process struct {
	Instance string
	Logger   *slog.Logger
	Metrics  prometheus.Registerer
}

// Pipeline connects to Redis and the brokers. Calling disconnect closes both connections.
func Pipeline(
	ctx context.Context, cfg config.Config, process Process,
) (p *pipeline.Pipeline, disconnect func(), err error) {
	kafka, err := Kafka(cfg.Kafka)
	if err != nil {
		return nil, nil, err
	}
	client, err := Redis(cfg.Redis)
	if err != nil {
		return nil, nil, err
	}
	if err := client.Ping(ctx).Err(); err != nil {
		_ = client.Close()
		const advice = "check that it runs, and the settings under redis"
		addresses := strings.Join(cfg.Redis.Addresses, ", ")
		return nil, nil, fmt.Errorf("reaching Redis at %s: %w: %s", addresses, err, advice)
	}
	p, err = pipeline.Connect(ctx, pipeline.Options{
		Kafka:       kafka,
		Redis:       client,
		TopicPrefix: cfg.Kafka.TopicPrefix,
		Partitions:  cfg.Kafka.Partitions,
		Replicas:    cfg.Kafka.Replicas,
		Instance:    process.Instance,
		Logger:      process.Logger,
		Metrics:     process.Metrics,
	})
	if err != nil {
		_ = client.Close()
		brokers := strings.Join(cfg.Kafka.Brokers, ", ")
		return nil, nil, fmt.Errorf("%w: check that a broker runs at %s, and the settings under kafka", err, brokers)
	}
	return p, func() {
		p.Close()
		_ = client.Close()
	}, nil
}

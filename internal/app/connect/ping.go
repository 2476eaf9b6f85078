package connect

import (
	"context"
	"time"

	chgo "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pricetide/pricetide/internal/config"
)

// PingRedis logs in on a new connection and waits for an answer.
func PingRedis(ctx context.Context, cfg config.Redis) error {
	client, err := Redis(cfg)
	if err != nil {
		return err
	}
	defer client.Close()
	return client.Ping(ctx).Err()
}

// PingKafka logs in on a new connection and waits for an answer.
func PingKafka(ctx context.Context, cfg config.Kafka) error {
	opts, err := Kafka(cfg)
	if err != nil {
		return err
	}
	client, err := kgo.NewClient(opts...)
	if err != nil {
		return err
	}
	defer client.Close()
	return client.Ping(ctx)
}

// PingClickHouse logs in on a new connection and waits for an answer.
func PingClickHouse(ctx context.Context, cfg config.ClickHouse) error {
	opts, err := ClickHouse(cfg)
	if err != nil {
		return err
	}
	if deadline, set := ctx.Deadline(); set {
		opts.DialTimeout = time.Until(deadline) // The handshake ignores the context.
	}
	conn, err := chgo.Open(opts)
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Ping(ctx)
}

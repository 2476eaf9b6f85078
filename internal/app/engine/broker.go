package engine

import (
	"context"
	"log/slog"
	"net"
	"os"
	"path/filepath"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/app/engine/broker"
	"github.com/pricetide/pricetide/internal/config"
)

const (
	brokerUser         = "pricetide"
	brokerSettingsFile = "broker.json"
)

// brokerSettings is the file through which the parent configures the broker's child process.
type brokerSettings struct {
	Login login `json:"login"`
	// ClusterID lets clients tell one folder's log from another's.
	ClusterID string `json:"cluster_id"`
}

func embedBroker(cfg *config.Kafka, id identity) server {
	address := loopback(id.Broker.Port)
	cfg.Brokers = []string{address}
	cfg.SASL = config.SASL{
		Mechanism: "scram-sha-256",
		Username:  brokerUser,
		Password:  config.Secret(id.Broker.Password),
	}
	cfg.TLS = config.TLS{}
	cfg.Replicas = 0
	client := *cfg
	return server{
		name:      Broker,
		endpoints: []Endpoint{{Name: "Kafka", Address: address}},
		ping:      func(ctx context.Context) error { return connect.PingKafka(ctx, client) },
		prepare: func(_ context.Context, dir string) ([]string, error) {
			settings := brokerSettings{Login: id.Broker, ClusterID: id.Instance}
			if err := writeJSON(filepath.Join(dir, brokerSettingsFile), settings); err != nil {
				return nil, err
			}
			return selfCommand(Broker, dir)
		},
	}
}

func serveBroker(ctx context.Context, dir string) error {
	settings, err := readJSON[brokerSettings](filepath.Join(dir, brokerSettingsFile))
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", loopback(settings.Login.Port))
	if err != nil {
		return err
	}
	return broker.Serve(ctx, listener, broker.Options{
		Dir:       filepath.Join(dir, "log"),
		DamageDir: filepath.Join(dir, damagedDir),
		ClusterID: settings.ClusterID,
		Username:  brokerUser,
		Password:  settings.Login.Password,
		Logger:    slog.New(slog.NewTextHandler(os.Stderr, nil)),
	})
}

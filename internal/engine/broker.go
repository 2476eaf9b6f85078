package engine

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/connect"
	"github.com/pricetide/pricetide/internal/patience"
)

const (
	brokerUser         = "pricetide"
	brokerSettingsFile = "broker.json"
	retentionInterval  = time.Hour
	never              = 100 * 365 * 24 * time.Hour
)

// brokerSettings is what the parent leaves for the child.
type brokerSettings struct {
	Login login `json:"login"`
	// ClusterID lets clients tell one folder's log from another's.
	ClusterID string `json:"cluster_id"`
}

func embedBroker(cfg *config.Kafka, id identity) server {
	address := loopback(id.Broker.Port)
	cfg.Brokers = []string{address}
	cfg.SASL = config.SASL{Mechanism: "scram-sha-256", Username: brokerUser, Password: config.Secret(id.Broker.Key)}
	cfg.TLS, cfg.Replicas = config.TLS{}, 0
	client := *cfg
	return server{
		name:      Broker,
		endpoints: []Endpoint{{Name: "Kafka", Address: address}},
		ping:      func(ctx context.Context) error { return connect.PingKafka(ctx, client) },
		prepare: func(_ context.Context, dir string) ([]string, error) {
			if err := writeJSON(filepath.Join(dir, brokerSettingsFile), brokerSettings{Login: id.Broker, ClusterID: id.Instance}); err != nil {
				return nil, err
			}
			return selfCommand(Broker, dir)
		},
	}
}

// BrokerOptions gives what makes kfake treat groups and topics as pricetide needs.
func BrokerOptions() []kfake.Opt {
	forever := strconv.FormatInt(never.Milliseconds(), 10)
	return []kfake.Opt{
		kfake.NumBrokers(1),
		kfake.GroupMinSessionTimeout(time.Second),
		kfake.BrokerConfigs(map[string]string{
			// Unlike Kafka, kfake applies the default retention to compacted topics too.
			"log.retention.ms": "-1",
			// Its own cleaner is not safe against a kill; serveBroker does the cleaning.
			"log.cleaner.backoff.ms": forever,
			// A stage that was stopped for a long time goes on where it left off.
			"offset.retention.ms": forever,
			// Retention frees whole segments.
			"log.segment.bytes": strconv.Itoa(64 << 20),
		}),
	}
}

func serveBroker(ctx context.Context, dir string) error {
	settings, err := readJSON[brokerSettings](filepath.Join(dir, brokerSettingsFile))
	if err != nil {
		return err
	}
	log := brokerLog(filepath.Join(dir, "log"))
	if err := log.rollBack(); err != nil {
		return fmt.Errorf("undoing an interrupted compaction: %w", err)
	}
	opened := make(chan struct{})
	cluster, err := kfake.NewCluster(append(BrokerOptions(),
		kfake.ClusterID(settings.ClusterID),
		kfake.DataDir(string(log)),
		kfake.SyncWrites(),
		kfake.EnableSASL(),
		kfake.Superuser("SCRAM-SHA-256", brokerUser, settings.Login.Key),
		kfake.WithLogger(failStop{kfake.BasicLogger(os.Stderr, kfake.LogLevelWarn)}),
		kfake.ListenFn(func(network, _ string) (net.Listener, error) {
			listener, err := new(net.ListenConfig).Listen(ctx, network, loopback(settings.Login.Port))
			return gatedListener{Listener: listener, opened: opened}, err
		}),
	)...)
	if err != nil {
		return err
	}
	defer cluster.Close()
	if err := log.guard(cluster.Compact); err != nil {
		return fmt.Errorf("compacting: %w", err)
	}
	close(opened)
	for patience.Sleep(ctx, retentionInterval) == nil {
		cluster.ApplyRetention()
	}
	return nil
}

// failStop ends the broker when it cannot write, as on a full disk, so that it starts over from what
// is stored. kfake only logs that. It would carry on without the records that compaction could not
// rewrite, and acknowledge the retry of an unwritten batch as a repeat.
type failStop struct{ kfake.Logger }

func (l failStop) Logf(level kfake.LogLevel, format string, args ...any) {
	l.Logger.Logf(level, format, args...)
	if strings.HasPrefix(format, "rebuildSegments") || strings.HasPrefix(format, "persist ") {
		os.Exit(1)
	}
}

// gatedListener keeps clients waiting until opened is closed.
type gatedListener struct {
	net.Listener
	opened <-chan struct{}
}

func (l gatedListener) Accept() (net.Conn, error) {
	<-l.opened
	return l.Listener.Accept()
}

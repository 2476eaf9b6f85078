package cluster

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/pricetide/pricetide/internal/app/engine"
)

// Each node is both broker and KRaft controller. A write needs a majority of the replicas.
const kafkaProperties = `
node.id=%[1]d
process.roles=broker,controller
listeners=PLAINTEXT://%[2]s,CONTROLLER://127.0.0.1:%[3]d
advertised.listeners=PLAINTEXT://%[2]s
controller.listener.names=CONTROLLER
controller.quorum.voters=%[4]s
log.dirs=data
auto.create.topics.enable=false
default.replication.factor=%[5]d
min.insync.replicas=%[6]d
offsets.topic.replication.factor=%[5]d
offsets.topic.num.partitions=3
group.initial.rebalance.delay.ms=0
log.cleaner.dedupe.buffer.size=16777216
`

// Kafka starts brokers with their data under dir, and returns when each knows of all.
// scripts/install-kafka must have run.
func Kafka(ctx context.Context, dir string, brokers int) (Nodes, error) {
	java, err := javaCommand()
	if err != nil {
		return nil, err
	}
	ports, err := engine.FreePorts(2 * brokers)
	if err != nil {
		return nil, err
	}
	controllers := ports[brokers:]
	voters := make([]string, brokers)
	for id, port := range controllers {
		voters[id] = fmt.Sprintf("%d@127.0.0.1:%d", id, port)
	}
	quorum := strings.Join(voters, ",")
	majority := brokers/2 + 1
	var clusterID [11]byte // Kafka wants 22 characters of Base64, and hex digits are among those.
	_, _ = rand.Read(clusterID[:])

	nodes := make(Nodes, brokers)
	group, ctx := errgroup.WithContext(ctx)
	for id := range nodes {
		n := &Node{
			Address: fmt.Sprint("127.0.0.1:", ports[id]),
			dir:     filepath.Join(dir, fmt.Sprint("kafka-", id)),
			args:    append(java, "kafka.Kafka", "server.properties"),
		}
		nodes[id] = n
		group.Go(func() error {
			properties := fmt.Sprintf(kafkaProperties, id, n.Address, controllers[id], quorum, brokers, majority)
			if err := n.writeConfig("server.properties", properties); err != nil {
				return err
			}
			if err := formatStorage(ctx, java, n.dir, hex.EncodeToString(clusterID[:])); err != nil {
				return err
			}
			if err := n.Start(); err != nil {
				return err
			}
			return n.await(ctx, func(ctx context.Context) error { return knowsBrokers(ctx, n.Address, brokers) })
		})
	}
	if err := group.Wait(); err != nil {
		nodes.Close()
		return nil, err
	}
	return nodes, nil
}

// formatStorage prepares a node's folder, which KRaft needs before the first start.
func formatStorage(ctx context.Context, java []string, dir, clusterID string) error {
	tool := []string{"kafka.tools.StorageTool", "format", "--config", "server.properties", "--cluster-id", clusterID}
	args := slices.Concat(java[1:], tool)
	format := exec.CommandContext(ctx, java[0], args...) //nolint:gosec // Constant arguments and a random id.
	format.Dir = dir
	if out, err := format.CombinedOutput(); err != nil {
		return fmt.Errorf("formatting Kafka's storage: %w\n%s", err, out)
	}
	return nil
}

// javaCommand returns a command line that favours a quick start and a small heap over peak speed.
func javaCommand() ([]string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	jars := filepath.Join(cache, "pricetide", "kafka")
	if _, err := os.Stat(filepath.Join(jars, "pom.xml")); err != nil {
		return nil, fmt.Errorf("%w: run scripts/install-kafka", err)
	}
	return []string{
		"java", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1",
		"-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", filepath.Join(jars, "*"),
	}, nil
}

func knowsBrokers(ctx context.Context, address string, want int) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(address), kgo.RequestRetries(0))
	if err != nil {
		return err
	}
	defer client.Close()
	known, err := kadm.NewClient(client).ListBrokers(ctx)
	if err == nil && len(known) < want {
		return fmt.Errorf("it knows %d of %d brokers", len(known), want)
	}
	return err
}

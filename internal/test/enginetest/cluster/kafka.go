package cluster

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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
	var clusterID [11]byte // Kafka wants 22 characters of Base64.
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
			properties := fmt.Sprintf(kafkaProperties, id, n.Address, controllers[id], strings.Join(voters, ","), brokers, brokers/2+1)
			if err := n.writeConfig("server.properties", properties); err != nil {
				return err
			}
			format := exec.CommandContext(ctx, java[0], append(java[1:], "kafka.tools.StorageTool", "format", //nolint:gosec // Java, with constant arguments and a random id.
				"--config", "server.properties", "--cluster-id", hex.EncodeToString(clusterID[:]))...)
			format.Dir = n.dir
			if out, err := format.CombinedOutput(); err != nil {
				return fmt.Errorf("formatting Kafka's storage: %w\n%s", err, out)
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

// javaCommand favours a quick start and a small heap over peak speed.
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

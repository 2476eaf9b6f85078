package e2e

import (
	"context"
	"crypto/rand"
	"flag"
	"os/exec"

	"github.com/redis/go-redis/v9"
	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/pricetide/pricetide/internal/app"
	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/test/enginetest/cluster"
)

var onCluster = flag.Bool("cluster", false, "run on Apache Kafka and Redis Cluster, with two processes of every role")

// apacheKafka is shared by the tests, each under a topic prefix of its own.
var apacheKafka cluster.Nodes

// clustered is two processes of `pricetide run`, each with every role, on servers that outlive them.
type clustered struct {
	*stack
	redis     cluster.Nodes
	processes []*exec.Cmd
}

func newClustered(s *stack) *clustered {
	t := s.t
	t.Helper()
	nodes, err := cluster.Redis(t.Context(), t.TempDir())
	must(t, err)
	t.Cleanup(nodes.Close)

	cfg, err := config.Load(s.config)
	must(t, err)
	cfg.Kafka.Brokers, cfg.Kafka.TopicPrefix = apacheKafka.Addresses(), rand.Text()+"."
	cfg.Redis.Addresses, cfg.Redis.Cluster = nodes.Addresses(), true
	cfg.Listen = s.address // Links lead to the first process.
	// This starts ClickHouse, and tells the commands that are given the folder where all three servers are.
	engines, err := engine.Start(t.Context(), engine.Options{Dir: s.data, Config: cfg})
	must(t, err)
	t.Cleanup(func() { must(t, engines.Close()) })
	s.config = engines.ConfigFile()
	return &clustered{stack: s, redis: nodes}
}

func (c *clustered) start() {
	c.t.Helper()
	args := []string{"run"}
	for _, role := range app.Roles {
		args = append(args, string(role))
	}
	second := freeAddress(c.t)
	isFirst := c.processes == nil
	c.processes = []*exec.Cmd{c.launch(c.address, args...), c.launch(second, args...)}
	c.awaitReady(c.address)
	c.awaitReady(second)
	if isFirst {
		c.run("user", "add", "owner", "--admin") // As `up` does.
		c.awaitSharedWork()
	}
}

// awaitSharedWork waits until both processes hold partitions of every stage.
func (c *clustered) awaitSharedWork() {
	c.t.Helper()
	admin, prefix := kadm.NewClient(c.kafka()), c.broker().TopicPrefix+"pricetide."
	want := map[string]int{"index": 2, "dedup": 2, "guard": 2, "history": 2, "match": 2, "notify": 2}
	eventually(c.t, "processes that hold partitions, by stage", want, func() map[string]int {
		got := map[string]int{}
		for stage := range want {
			groups, _ := admin.DescribeGroups(c.t.Context(), prefix+stage) // The group may not exist yet.
			for _, member := range groups[prefix+stage].Members {
				if assigned, _ := member.Assigned.AsConsumer(); assigned != nil && len(assigned.Topics) > 0 {
					got[stage]++
				}
			}
		}
		return got
	})
}

func (c *clustered) crash() {
	c.t.Helper()
	for _, process := range c.processes {
		must(c.t, process.Process.Kill())
		_ = process.Wait()
	}
}

func (c *clustered) loseRedis() {
	c.t.Helper()
	client := redis.NewClusterClient(&redis.ClusterOptions{Addrs: c.redis.Addresses()})
	defer client.Close()
	must(c.t, client.ScriptFlush(c.t.Context()).Err())
	must(c.t, client.ForEachMaster(c.t.Context(), func(ctx context.Context, node *redis.Client) error { return node.FlushAll(ctx).Err() }))
}

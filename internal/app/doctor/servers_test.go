package doctor

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/pricetide/pricetide/clickhouse"
	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/test/stagetest"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/stages"
)

func on(t *testing.T, engines ...engine.Name) Options {
	return Options{Config: enginetest.Stack(t, engines...).Config, Timeout: time.Minute}
}

func TestRedis(t *testing.T) {
	t.Parallel()
	ctx, opts := t.Context(), on(t, engine.Redis)
	client, err := connect.Redis(opts.Config.Redis)
	must(t, err)
	defer client.Close()
	set := func(name, value string) { must(t, client.ConfigSet(ctx, name, value).Err()) }

	expectNoFault(t, opts.checkRedis(ctx))
	if keys := client.Keys(ctx, "*").Val(); len(keys) > 0 {
		t.Errorf("it left %v", keys)
	}

	set("maxmemory", "1")
	expect(t, opts.checkRedis(ctx), Fault, "takes no writes", "maxmemory")
	set("maxmemory", "1gb")
	set("maxmemory-policy", "allkeys-lru")
	set("appendonly", "no")
	expect(t, opts.checkRedis(ctx), Fault, "evicts", "noeviction")
	expect(t, opts.checkRedis(ctx), Fault, "appendonly yes")

	opts.Config.Redis.Password = "wrong"
	expect(t, opts.checkRedis(ctx), Fault, "redis.password")
}

func TestBrokerAndStages(t *testing.T) {
	t.Parallel()
	ctx, opts := t.Context(), on(t, engine.Redis, engine.Broker)
	expect(t, opts.checkBroker(ctx), OK, "written and read")
	for range 2 { // The first run must not create the topics.
		expect(t, opts.checkStages(ctx), Fault, "never run on this broker")
	}

	p, disconnect, err := connect.Pipeline(ctx, opts.Config, connect.Process{})
	must(t, err)
	defer disconnect()
	expectNoFault(t, opts.checkStages(ctx))
	expect(t, opts.checkBroker(ctx), Fault, "no pricetide process")

	b, err := openBroker(opts.Config.Kafka)
	must(t, err)
	defer b.client.Close()
	future := &kgo.Record{
		Topic: pipeline.Observations.Name(), Value: []byte{0xff}, Timestamp: time.Now().Add(time.Hour),
	}
	must(t, b.client.ProduceSync(ctx, future).FirstErr())
	expect(t, opts.checkBroker(ctx), Fault, "a record is dated", "NTP")

	kafka, err := connect.Kafka(opts.Config.Kafka)
	must(t, err)
	quickToStall, err := pipeline.Connect(ctx, pipeline.Options{Kafka: kafka, Redis: p.Redis(), StallAfter: time.Second})
	must(t, err)
	defer quickToStall.Close()
	expect(t, checkProgress(ctx, quickToStall), Fault, "dedup is stalled", "->")

	// The stage takes up its work, and sets the record aside.
	stagetest.Start(t, p, stages.Dedup)
	enginetest.Eventually(t, func() error {
		if finding := checkDeadLetters(ctx, p); finding.Status != Warning {
			return errors.New(finding.Summary)
		}
		return nil
	})
	expect(t, opts.checkBroker(ctx), OK, "is reading")

	opts.Config.Kafka.SASL.Password = "wrong"
	expect(t, opts.checkBroker(ctx), Fault, "kafka.sasl")
}

// Redpanda does this when its disk is nearly full.
func TestABrokerThatAnswersAndRefusesEveryWrite(t *testing.T) {
	t.Parallel()
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1))
	must(t, err)
	defer cluster.Close()
	cluster.ControlKey(kmsg.Produce.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		topic := request.(*kmsg.ProduceRequest).Topics[0]
		response := request.ResponseKind().(*kmsg.ProduceResponse)
		response.Topics = []kmsg.ProduceResponseTopic{{
			Topic: topic.Topic, TopicID: topic.TopicID,
			Partitions: []kmsg.ProduceResponseTopicPartition{{ErrorCode: kerr.BrokerNotAvailable.Code}},
		}}
		return response, nil, true
	})
	cfg := config.Default()
	cfg.Kafka.Brokers = cluster.ListenAddrs()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	expect(t, Options{Config: cfg}.checkBroker(ctx), Fault, "takes no writes", "BROKER_NOT_AVAILABLE", "Free space")
}

func TestClickHouse(t *testing.T) {
	t.Parallel()
	ctx, opts := t.Context(), on(t, engine.ClickHouse)
	cfg := opts.Config.ClickHouse
	server, err := connect.ClickHouse(cfg)
	must(t, err)
	must(t, clickhouse.Migrate(ctx, server))

	report := opts.checkClickHouse(ctx)
	for _, words := range []string{"written, read and dropped", "clock agrees", "analyst logs in"} {
		expect(t, report, OK, words)
	}
	conn, err := logIn(ctx, server)
	must(t, err)
	defer conn.Close()
	var left uint64
	must(t, conn.QueryRow(ctx, "SELECT count() FROM system.tables WHERE name LIKE '%doctor%'").Scan(&left))
	if left > 0 {
		t.Errorf("it left %d tables", left)
	}
	if disks := checkClickHouseDisks(ctx, conn); len(disks) == 0 || disks[0].Status == Skipped {
		t.Errorf("its disks are unknown: %v", disks)
	}

	for advice, change := range map[string]func(*config.ClickHouse){
		"clickhouse.password":         func(c *config.ClickHouse) { c.Password = "wrong" },
		"clickhouse.analyst_password": func(c *config.ClickHouse) { c.AnalystPassword = "wrong" },
		"clickhouse.database":         func(c *config.ClickHouse) { c.Database = "missing" },
		"Grant": func(c *config.ClickHouse) {
			c.Username, c.Password = c.AnalystUsername, c.AnalystPassword
		},
		"native port": func(c *config.ClickHouse) {
			c.Addresses = []string{c.Addresses[0], c.HTTPAddress}
		},
	} {
		opts.Config.ClickHouse = cfg
		change(&opts.Config.ClickHouse)
		expect(t, opts.checkClickHouse(ctx), Fault, advice)
	}
}

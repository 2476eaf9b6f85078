package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/redis/go-redis/v9"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

const partitions = 2

// fixture is a broker, a Redis and one process that uses them. Tests that have one run in parallel.
type fixture struct {
	*process
	t       *testing.T
	ctx     context.Context
	cluster *kfake.Cluster
	redis   *redis.Client
}

// process is a pipeline whose connections a test can cut.
type process struct {
	p                 *pipeline.Pipeline
	metrics           *prometheus.Registry
	toRedis, toBroker wire
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	t.Cleanup(cancel)
	f := &fixture{t: t, ctx: ctx, redis: enginetest.Redis(t).(*redis.Client)}
	f.newBroker()
	return f
}

func (f *fixture) newBroker() {
	// These tests make the broker refuse or delay chosen requests, which only a fake can do.
	cluster, err := kfake.NewCluster(
		kfake.NumBrokers(1),
		kfake.GroupMinSessionTimeout(time.Second),
		kfake.BrokerConfigs(map[string]string{"log.retention.ms": "-1"}),
	)
	f.must(err)
	f.t.Cleanup(cluster.Close)
	f.cluster = cluster
	f.process = f.connect("")
}

func (f *fixture) seeds() kgo.Opt { return kgo.SeedBrokers(f.cluster.ListenAddrs()...) }

func (f *fixture) connect(instance string) *process {
	proc := &process{metrics: prometheus.NewRegistry()}
	server := f.redis.Options()
	client := redis.NewClient(&redis.Options{
		Addr: server.Addr, Username: server.Username, Password: server.Password,
		Dialer: proc.toRedis.dial, DialerRetries: 1, MaxRetries: -1,
	})
	f.t.Cleanup(func() { _ = client.Close() })
	var err error
	proc.p, err = pipeline.Connect(f.ctx, pipeline.Options{
		Kafka:      []kgo.Opt{f.seeds(), kgo.Dialer(proc.toBroker.dial)},
		Redis:      client,
		Partitions: partitions,
		Instance:   instance,
		Logger:     slog.New(slog.NewTextHandler(f.t.Output(), nil)),
		Metrics:    proc.metrics,
	})
	f.must(err)
	f.t.Cleanup(proc.p.Close)
	return proc
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

type runner interface {
	Run(ctx context.Context, p *pipeline.Pipeline) error
}

func (f *fixture) run(stage runner) (stop func()) { return f.runIn(f.process, stage) }

func (f *fixture) runIn(proc *process, stage runner) (stop func()) {
	return enginetest.Run(f.t, func(ctx context.Context) error { return stage.Run(ctx, proc.p) })
}

// start is for a test that wants to see how a stage ends.
func (f *fixture) start(proc *process, stage runner) (cancel func(), ended <-chan error) {
	ctx, cancel := context.WithCancel(f.t.Context())
	result := make(chan error, 1)
	go func() { result <- stage.Run(ctx, proc.p) }()
	return cancel, result
}

func receive[T any](f *fixture, from <-chan T) (value T) {
	f.t.Helper()
	select {
	case value = <-from:
	case <-f.ctx.Done():
		f.t.Fatal("nothing came")
	}
	return value
}

func watch(item, id uint64) *schemas.Watch {
	return &schemas.Watch{Id: id, UserId: 1, Item: &schemas.Item{Id: item}}
}

func (f *fixture) publish(watches ...*schemas.Watch) []pipeline.Position {
	f.t.Helper()
	positions, err := pipeline.Watches.Publish(f.ctx, f.p, watches...)
	f.must(err)
	return positions
}

// feed publishes watches and waits until the stage under test has finished with them.
func (f *fixture) feed(watches ...*schemas.Watch) {
	f.t.Helper()
	f.await(f.publish(watches...))
}

func (f *fixture) await(positions []pipeline.Position) {
	f.t.Helper()
	f.must(pipeline.Watches.Await(f.ctx, f.p, stageName, positions))
}

// client is another program on the same broker.
func (f *fixture) client(opts ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(opts, f.seeds())...)
	f.must(err)
	f.t.Cleanup(client.Close)
	return client
}

// read waits for the first count records of a topic.
func (f *fixture) read(topic string, count int) (records []*kgo.Record) {
	f.t.Helper()
	client := f.client(kgo.ConsumeTopics(topic))
	for len(records) < count {
		fetches := client.PollFetches(f.ctx)
		f.must(fetches.Err())
		records = append(records, fetches.Records()...)
	}
	return records
}

// metric sums a metric's series, counting the observations of a histogram.
func (f *fixture) metric(name string) (sum float64) {
	families, err := f.metrics.Gather()
	f.must(err)
	for _, family := range families {
		if family.GetName() == "pricetide_stage_"+name {
			for _, m := range family.GetMetric() {
				sum += m.GetCounter().GetValue() + m.GetGauge().GetValue() + float64(m.GetHistogram().GetSampleCount())
			}
		}
	}
	return sum
}

func (f *fixture) eventually(what string, holds func() bool) {
	f.t.Helper()
	enginetest.Eventually(f.t, func() error {
		if !holds() {
			return errors.New("waiting for " + what)
		}
		return nil
	})
}

func (f *fixture) awaitRetry() {
	f.t.Helper()
	f.eventually("a retry", func() bool { return f.metric("retries_total") > 0 })
}

// wire dials until it is cut.
type wire struct {
	mu    sync.Mutex
	isCut bool
	conns []net.Conn
}

func (w *wire) dial(ctx context.Context, network, address string) (net.Conn, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.isCut {
		return nil, &net.OpError{Op: "dial", Net: network, Err: errors.New("the wire is cut")}
	}
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err == nil {
		w.conns = append(w.conns, conn)
	}
	return conn, err
}

func (w *wire) cut() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.isCut = true
	for _, conn := range w.conns {
		_ = conn.Close()
	}
}

func (w *wire) mend() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.isCut = false
}

// journal is what a stage notes for its test to check.
type journal[T comparable] struct {
	mu      sync.Mutex
	entries []T
}

func (j *journal[T]) add(entries ...T) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.entries = append(j.entries, entries...)
}

func (j *journal[T]) all() []T {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.entries)
}

func (j *journal[T]) expect(t *testing.T, want ...T) {
	t.Helper()
	enginetest.Eventually(t, func() error {
		if got := j.all(); !slices.Equal(got, want) {
			return fmt.Errorf("got %v, want %v", got, want)
		}
		return nil
	})
}

// gate holds up the first caller of pass until it is opened.
type gate struct {
	once            sync.Once
	reached, opened chan struct{}
}

func newGate() *gate { return &gate{reached: make(chan struct{}), opened: make(chan struct{})} }

func (g *gate) pass(ctx context.Context) {
	g.once.Do(func() {
		close(g.reached)
		select {
		case <-g.opened:
		case <-ctx.Done():
		}
	})
}

func (g *gate) open() { close(g.opened) }

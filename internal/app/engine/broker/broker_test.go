package broker_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/pricetide/pricetide/internal/app/engine/broker"
	"github.com/pricetide/pricetide/internal/test/enginetest"
)

const topic = "prices"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// rig is a broker with a client of it.
type rig struct {
	t       *testing.T
	opts    broker.Options
	address string
	client  *kgo.Client
	admin   *kadm.Client
	stop    func()
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	return &rig{t: t, stop: func() {}, opts: broker.Options{
		Dir:        filepath.Join(t.TempDir(), "log"),
		DamageDir:  t.TempDir(),
		Logger:     slog.New(slog.NewTextHandler(t.Output(), nil)),
		CleanEvery: 20 * time.Millisecond,
	}}
}

func (r *rig) listen() net.Listener {
	listener, err := new(net.ListenConfig).Listen(r.t.Context(), "tcp", "127.0.0.1:0")
	must(r.t, err)
	return listener
}

// start stops the broker first if it is running.
func (r *rig) start() {
	r.stop()
	listener := r.listen()
	r.stop = enginetest.Run(r.t, func(ctx context.Context) error { return broker.Serve(ctx, listener, r.opts) })
	r.connect(listener.Addr().String())
}

func (r *rig) connect(address string) {
	r.address = address
	r.client = r.newClient()
	r.admin = kadm.NewClient(r.client)
}

func (r *rig) newClient(opts ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(opts, kgo.SeedBrokers(r.address), kgo.RequestRetries(0))...)
	must(r.t, err)
	r.t.Cleanup(client.Close)
	return client
}

func (r *rig) createTopic(setting, value string) {
	r.t.Helper()
	_, err := r.admin.CreateTopic(r.t.Context(), 1, 1, map[string]*string{setting: &value}, topic)
	must(r.t, err)
}

// produce sends each value in a batch of its own, with its first letter as its key.
func (r *rig) produce(at time.Time, values ...string) {
	r.t.Helper()
	for _, value := range values {
		record := &kgo.Record{Topic: topic, Key: []byte(value[:1]), Value: []byte(value), Timestamp: at}
		must(r.t, r.client.ProduceSync(r.t.Context(), record).FirstErr())
	}
}

func (r *rig) commit(group string, offset int64) {
	r.t.Helper()
	var offsets kadm.Offsets
	offsets.AddOffset(topic, 0, offset, -1)
	must(r.t, r.admin.CommitAllOffsets(r.t.Context(), group, offsets))
}

// read gives each record that a client gets, up to the topic's end, as "offset:value".
func (r *rig) read(opts ...kgo.Opt) []string {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), 30*time.Second)
	defer cancel()
	ends, err := r.admin.ListEndOffsets(ctx, topic)
	must(r.t, err)
	client := r.newClient(append(opts, kgo.ConsumeTopics(topic), kgo.KeepControlRecords(), kgo.DisableFetchSessions())...)
	defer client.Close()
	var texts []string
	for next := int64(0); next < ends[topic][0].Offset; {
		fetches := client.PollFetches(ctx)
		must(r.t, fetches.Err())
		for record := range fetches.RecordsAll() {
			if next = record.Offset + 1; !record.Attrs.IsControl() {
				texts = append(texts, fmt.Sprintf("%d:%s", record.Offset, record.Value))
			}
		}
	}
	return texts
}

func (r *rig) await(want ...string) {
	r.t.Helper()
	enginetest.Eventually(r.t, func() error {
		if got := r.read(); !slices.Equal(got, want) {
			return fmt.Errorf("the topic holds %q, want %q", got, want)
		}
		return nil
	})
}

func (r *rig) expectGroupToRead(group string, want ...string) {
	r.t.Helper()
	if got := r.read(kgo.ConsumerGroup(group), kgo.DisableAutoCommit()); !slices.Equal(got, want) {
		r.t.Errorf("group %s read %q, want %q", group, got, want)
	}
}

func TestTopicsRecordsAndCommitsSurviveRestarts(t *testing.T) {
	r := newRig(t)
	r.start()
	r.createTopic("cleanup.policy", "delete")
	before, err := r.admin.ListTopics(t.Context())
	must(t, err)
	r.produce(time.Now(), "a", "b")
	r.commit("stage", 1)
	r.start()
	r.produce(time.Now(), "c")
	r.start()

	r.expectGroupToRead("stage", "1:b", "2:c")
	after, err := r.admin.ListTopics(t.Context())
	if after[topic].ID != before[topic].ID {
		t.Errorf("the topic's id changed: %v", err)
	}
	lags, err := r.admin.Lag(t.Context(), "stage")
	if lag := lags["stage"].Lag.Total(); lag != 2 {
		t.Errorf("the group's lag is %d, want 2: %v", lag, err)
	}
}

func TestCompactsWhileRunning(t *testing.T) {
	r := newRig(t)
	r.start()
	r.createTopic("cleanup.policy", "compact")
	altered, err := r.admin.AlterTopicConfigs(t.Context(), []kadm.AlterConfig{{Name: "max.compaction.lag.ms", Value: new("1")}}, topic)
	must(t, errors.Join(err, altered[0].Err))
	r.produce(time.Now().AddDate(-1, 0, 0), "a1", "b1", "a2")
	r.await("1:b1", "2:a2")
}

func TestOldRecordsWaitForAGroupThatHasNotReadThem(t *testing.T) {
	r := newRig(t)
	r.start()
	r.createTopic("retention.ms", "3600000")
	r.commit("history", 1)
	for i, value := range []string{"read", "unread", "recent"} {
		r.produce(time.Now().AddDate(0, i-2, 0), value)
	}
	r.start()
	r.await("1:unread", "2:recent")

	_, err := r.admin.DeleteGroup(t.Context(), "history")
	must(t, err)
	r.await("2:recent")
}

func TestOffsetsThatWereReadAreNotUsedAgain(t *testing.T) {
	r := newRig(t)
	r.start()
	r.createTopic("cleanup.policy", "delete")
	r.produce(time.Now(), "a", "b")
	r.commit("stage", 2)
	r.stop()
	must(t, os.RemoveAll(filepath.Join(r.opts.Dir, "partitions")))
	r.start()
	r.produce(time.Now(), "c")
	r.expectGroupToRead("stage", "2:c")
}

func TestTornJournalKeepsItsWholeCommits(t *testing.T) {
	r := newRig(t)
	r.start()
	r.createTopic("cleanup.policy", "delete")
	r.produce(time.Now(), "a", "b", "c")
	r.commit("stage", 1)
	r.commit("stage", 2)
	r.stop()
	path := filepath.Join(r.opts.Dir, "groups.log")
	journal, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, append(journal[:len(journal)-5], make([]byte, 512)...), 0o600))

	r.start()
	r.commit("other", 2)
	r.start()
	r.expectGroupToRead("stage", "1:b", "2:c")
	r.expectGroupToRead("other", "2:c")
}

func TestOnlyTheRightLoginIsServed(t *testing.T) {
	r := newRig(t)
	r.opts.Username, r.opts.Password = "app", "secret"
	r.start()
	if _, err := r.admin.ListTopics(t.Context()); err == nil {
		t.Error("a client was served without a login")
	}
	for login, want := range map[[2]string]error{
		{"app", "secret"}:   nil,
		{"app", "guess"}:    kerr.SaslAuthenticationFailed,
		{"other", "secret"}: kerr.SaslAuthenticationFailed,
	} {
		client := r.newClient(kgo.SASL(scram.Auth{User: login[0], Pass: login[1]}.AsSha256Mechanism()))
		if _, err := kadm.NewClient(client).ListTopics(t.Context()); !errors.Is(err, want) {
			t.Errorf("login %q gave %v, want %v", login, err, want)
		}
	}
}

func TestBadTopicsAreRefused(t *testing.T) {
	r := newRig(t)
	r.start()
	r.createTopic("cleanup.policy", "delete")
	for _, tc := range []struct {
		name       string
		partitions int32
		retention  string
		want       error
	}{
		{topic, 1, "1", kerr.TopicAlreadyExists},
		{"../outside", 1, "1", kerr.InvalidTopicException},
		{"huge", 1 << 20, "1", kerr.InvalidPartitions},
		{"vague", 1, "a week", kerr.InvalidConfig},
	} {
		_, err := r.admin.CreateTopic(t.Context(), tc.partitions, 1, map[string]*string{"retention.ms": &tc.retention}, tc.name)
		if !errors.Is(err, tc.want) {
			t.Errorf("topic %s gave %v, want %v", tc.name, err, tc.want)
		}
	}
}

func TestDeletedTopicLeavesNothingToItsSuccessor(t *testing.T) {
	r := newRig(t)
	r.start()
	r.createTopic("cleanup.policy", "delete")
	r.produce(time.Now(), "a", "b")
	r.commit("stage", 2)
	_, err := r.admin.DeleteTopic(t.Context(), topic)
	must(t, err)
	r.createTopic("cleanup.policy", "delete")
	r.start()
	r.produce(time.Now(), "c")
	r.expectGroupToRead("stage", "0:c")
}

func TestDamagedListOfTopicsIsReported(t *testing.T) {
	r := newRig(t)
	must(t, os.Mkdir(r.opts.Dir, 0o700))
	must(t, os.WriteFile(filepath.Join(r.opts.Dir, "topics.json"), make([]byte, 100), 0o600))
	if err := broker.Serve(t.Context(), r.listen(), r.opts); !errors.Is(err, broker.ErrDamaged) {
		t.Errorf("the broker ended with %v", err)
	}
}

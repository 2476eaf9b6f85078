package engine_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"syscall"
	"testing"
	"time"

	chgo "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/test/enginetest"
)

func kafkaClient(t *testing.T, cfg config.Config, more ...kgo.Opt) *kgo.Client {
	t.Helper()
	opts, err := connect.Kafka(cfg.Kafka)
	must(t, err)
	client, err := kgo.NewClient(append(opts, more...)...)
	must(t, err)
	t.Cleanup(client.Close)
	return client
}

func openSQL(t *testing.T, as func(config.ClickHouse) (*chgo.Options, error), cfg config.ClickHouse) *sql.DB {
	t.Helper()
	opts, err := as(cfg)
	must(t, err)
	db := chgo.OpenDB(opts)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func execute(t *testing.T, db *sql.DB, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		if _, err := db.ExecContext(t.Context(), statement); err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
	}
}

func createTopic(t *testing.T, client *kgo.Client, topic, setting, value string) {
	t.Helper()
	_, err := kadm.NewClient(client).CreateTopic(t.Context(), 1, 1, map[string]*string{setting: &value}, topic)
	must(t, err)
}

func firstValue(t *testing.T, cfg config.Config, topic string) (string, error) {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	fetches := kafkaClient(t, cfg, kgo.ConsumeTopics(topic)).PollRecords(ctx, 1)
	if err := fetches.Err(); err != nil {
		return "", err
	}
	return string(fetches.Records()[0].Value), nil
}

func writeEverywhere(t *testing.T, cfg config.Config) {
	t.Helper()
	redis, err := connect.Redis(cfg.Redis)
	must(t, err)
	defer redis.Close()
	must(t, redis.Set(t.Context(), "pt:mark", "kept", 0).Err())

	kafka := kafkaClient(t, cfg)
	createTopic(t, kafka, "marks", "cleanup.policy", "compact")
	must(t, kafka.ProduceSync(t.Context(), &kgo.Record{Topic: "marks", Key: []byte("mark"), Value: []byte("kept")}).FirstErr())

	execute(t, openSQL(t, connect.ClickHouse, cfg.ClickHouse),
		"CREATE TABLE marks (mark String) ENGINE = MergeTree ORDER BY mark", "INSERT INTO marks VALUES ('kept')")
}

func readEverywhere(t *testing.T, cfg config.Config) error {
	redis, err := connect.Redis(cfg.Redis)
	must(t, err)
	defer redis.Close()
	inRedis, redisErr := redis.Get(t.Context(), "pt:mark").Result()
	inKafka, kafkaErr := firstValue(t, cfg, "marks")
	var inClickHouse string
	sqlErr := openSQL(t, connect.Analyst, cfg.ClickHouse).QueryRowContext(t.Context(), "SELECT mark FROM marks").Scan(&inClickHouse)
	if inRedis != "kept" || inKafka != "kept" || inClickHouse != "kept" {
		return errors.Join(fmt.Errorf("read %q, %q and %q", inRedis, inKafka, inClickHouse), redisErr, kafkaErr, sqlErr)
	}
	return nil
}

func TestBrokerCleansWhenItStarts(t *testing.T) {
	t.Parallel()
	engines := enginetest.Stack(t, engine.Broker)
	client := kafkaClient(t, engines.Config)
	createTopic(t, client, "compacted", "cleanup.policy", "compact")
	createTopic(t, client, "expiring", "retention.ms", "3600000")
	now, lastYear := time.Now(), time.Now().AddDate(-1, 0, 0)
	for _, record := range []*kgo.Record{
		{Topic: "compacted", Key: []byte("a"), Value: []byte("superseded"), Timestamp: lastYear},
		{Topic: "compacted", Key: []byte("a"), Value: []byte("old but current"), Timestamp: lastYear},
		{Topic: "compacted", Key: []byte("b"), Value: []byte("new"), Timestamp: now},
		{Topic: "expiring", Value: []byte("expired"), Timestamp: lastYear},
		{Topic: "expiring", Value: []byte("new"), Timestamp: now},
	} {
		must(t, client.ProduceSync(t.Context(), record).FirstErr())
	}
	// The second start reads what the first one rewrote.
	for range 2 {
		awaitReplacement(t, engines, engine.Broker, syscall.SIGKILL)
		enginetest.Eventually(t, func() error { return connect.PingKafka(t.Context(), engines.Config.Kafka) })
		for topic, want := range map[string]string{"compacted": "old but current", "expiring": "new"} {
			enginetest.Eventually(t, func() error {
				if got, err := firstValue(t, engines.Config, topic); got != want {
					return errors.Join(fmt.Errorf("%s starts with %q, want %q", topic, got, want), err)
				}
				return nil
			})
		}
	}
}

func TestLogins(t *testing.T) {
	t.Parallel()
	engines := enginetest.Stack(t)
	cfg, clickHouse := engines.Config, engines.PID(engine.ClickHouse)
	writeEverywhere(t, cfg)

	t.Run("a wrong or missing password is refused", func(t *testing.T) {
		for _, password := range []config.Secret{"wrong", ""} {
			wrong := cfg
			wrong.Redis.Password, wrong.Kafka.SASL.Password, wrong.ClickHouse.Password = password, password, password
			if password == "" {
				wrong.Kafka.SASL = config.SASL{}
			}
			for name, err := range map[engine.Name]error{
				engine.Redis:      connect.PingRedis(t.Context(), wrong.Redis),
				engine.Broker:     connect.PingKafka(t.Context(), wrong.Kafka),
				engine.ClickHouse: connect.PingClickHouse(t.Context(), wrong.ClickHouse),
			} {
				if err == nil {
					t.Errorf("%s took the password %q", name, password.Reveal())
				}
			}
		}
	})

	t.Run("each user has only its rights", func(t *testing.T) {
		starter, noAnalyst := cfg.ClickHouse, cfg.ClickHouse
		starter.Username, starter.Password = "default", ""
		noAnalyst.AnalystUsername = ""
		app, analyst := openSQL(t, connect.ClickHouse, cfg.ClickHouse), openSQL(t, connect.Analyst, cfg.ClickHouse)
		execute(t, app, "CREATE DATABASE other", "CREATE TABLE other.rows (n Int8) ENGINE = Memory")
		for _, c := range []struct {
			db          *sql.DB
			query, want string
		}{
			{analyst, "INSERT INTO marks VALUES ('x')", "privileges"},
			{analyst, "DROP TABLE marks", "privileges"},
			{analyst, "SELECT * FROM other.rows", "privileges"},
			{analyst, "SELECT * FROM file('absent.csv', CSV, 'n Int8')", "privileges"},
			{analyst, "SELECT 1 SETTINGS max_memory_usage = 0", "max_memory_usage"},
			{app, "SELECT * FROM file('absent.csv', CSV, 'n Int8')", "privileges"},
			{app, "CREATE TABLE outside (n Int8) ENGINE = File(CSV)", "privileges"},
			{openSQL(t, connect.ClickHouse, starter), "SELECT 1", "session count"},
			{openSQL(t, connect.Analyst, noAnalyst), "DROP TABLE marks", "readonly"},
		} {
			t.Run(c.query, func(t *testing.T) {
				_, err := c.db.ExecContext(t.Context(), c.query)
				wantError(t, err, c.want)
			})
		}
	})

	t.Run("HTTP needs a login too", func(t *testing.T) {
		at := slices.IndexFunc(engines.Endpoints, func(e engine.Endpoint) bool { return e.Name == "ClickHouse HTTP" })
		for login, allowed := range map[string]bool{"": false, "analyst:" + cfg.ClickHouse.AnalystPassword.Reveal() + "@": true} {
			request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+login+engines.Endpoints[at].Address+"/?query=SELECT+1", nil)
			must(t, err)
			response, err := http.DefaultClient.Do(request)
			must(t, err)
			must(t, response.Body.Close())
			if (response.StatusCode == http.StatusOK) != allowed {
				t.Errorf("with a login: %t; got %s", allowed, response.Status)
			}
		}
	})

	if engines.PID(engine.ClickHouse) != clickHouse {
		t.Error("a refusal brought ClickHouse down")
	}
}

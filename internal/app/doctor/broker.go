package doctor

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/pipeline"
)

const (
	// trialTopic takes the record that tests the broker. It is a topic of its own, so that no stage sees the record.
	trialTopic = "doctor"
	// trialRetentionMs is an hour.
	trialRetentionMs = "3600000"
	// produceRetries is low so that a refusal is reported as such, and not as a timeout.
	produceRetries = 4
	// logAppendTime is the type of a timestamp that the broker has set.
	logAppendTime = 1
	// defaultReplicas asks for the broker's own replication factor.
	defaultReplicas = -1
	// metadataMinAge lets the client find a new trial topic soon.
	metadataMinAge = 250 * time.Millisecond
)

// broker is a connection that creates none of the pipeline's topics.
type broker struct {
	cfg    config.Kafka
	client *kgo.Client
	admin  *kadm.Client
}

func openBroker(cfg config.Kafka) (*broker, error) {
	opts, err := connect.Kafka(cfg)
	if err != nil {
		return nil, err
	}
	client, err := kgo.NewClient(append(opts,
		kgo.ClientID("pricetide-doctor"),
		kgo.MetadataMinAge(metadataMinAge),
		kgo.RecordRetries(produceRetries),
		// An idempotent write that is under way cannot be cancelled at the timeout.
		kgo.DisableIdempotentWrite(),
	)...)
	if err != nil {
		return nil, err
	}
	return &broker{cfg: cfg, client: client, admin: kadm.NewClient(client)}, nil
}

func (o Options) checkBroker(ctx context.Context) []Finding {
	if len(o.Config.Kafka.Brokers) == 0 {
		return []Finding{skipped(embeddedIsStopped)}
	}
	b, err := openBroker(o.Config.Kafka)
	if err != nil {
		return []Finding{fault("its settings cannot be used", err, "Mend the settings under kafka.")}
	}
	defer b.client.Close()
	where := strings.Join(b.cfg.Brokers, ", ")
	if err := b.client.Ping(ctx); err != nil {
		return []Finding{fault("cannot be used at "+where, err,
			"Check that it runs, and kafka.brokers, kafka.sasl and kafka.tls.")}
	}

	// The write comes last, since a broker that refuses it may use up the time.
	topics := b.checkTopics(ctx)
	asked := time.Now()
	record, err := b.roundTrip(ctx)
	if err != nil {
		return append([]Finding{fault("takes no writes at "+where, err, b.adviseOnWrite(err))}, topics...)
	}
	findings := []Finding{ok("a record was written and read at " + where)}
	if record.Attrs.TimestampType() == logAppendTime {
		findings = append(findings, judgeClock(record.Timestamp, asked, time.Now()))
	}
	return append(findings, topics...)
}

// roundTrip writes a trial record, and gives it as it was read back.
func (b *broker) roundTrip(ctx context.Context) (*kgo.Record, error) {
	topic := b.cfg.TopicPrefix + trialTopic
	if err := b.createTrialTopic(ctx, topic); err != nil {
		return nil, err
	}
	sent, err := b.client.ProduceSync(ctx, &kgo.Record{Topic: topic, Value: []byte("pricetide doctor")}).First()
	if err != nil {
		return nil, err
	}
	b.client.AddConsumePartitions(map[string]map[int32]kgo.Offset{
		topic: {sent.Partition: kgo.NewOffset().At(sent.Offset)},
	})
	fetches := b.client.PollRecords(ctx, 1)
	for fetches.Err() == nil && fetches.Empty() {
		fetches = b.client.PollRecords(ctx, 1)
	}
	if err := fetches.Err(); err != nil {
		return nil, err
	}
	return fetches.Records()[0], nil
}

func (b *broker) createTrialTopic(ctx context.Context, topic string) error {
	replicas := cmp.Or(b.cfg.Replicas, defaultReplicas)
	_, err := b.admin.CreateTopic(ctx, 1, replicas, map[string]*string{
		"retention.ms":           new(trialRetentionMs),
		"segment.ms":             new(trialRetentionMs),
		"message.timestamp.type": new("LogAppendTime"),
	}, topic)
	if errors.Is(err, kerr.TopicAlreadyExists) {
		return nil
	}
	return err
}

func (b *broker) adviseOnWrite(err error) string {
	switch {
	case errors.Is(err, kerr.TopicAuthorizationFailed), errors.Is(err, kerr.ClusterAuthorizationFailed):
		return "Let the user in kafka.sasl create, write and read the topic " + b.cfg.TopicPrefix + trialTopic + "."
	case errors.Is(err, kerr.InvalidReplicationFactor), errors.Is(err, kerr.NotEnoughReplicas):
		return "Start the brokers that are down, or lower kafka.replicas."
	default:
		return "Free space on its disk: Redpanda refuses every write below storage_min_free_bytes, 5 GiB by default. " +
			"If it has room, read its log, and check that the address that it advertises can be reached from here."
	}
}

// hasTopics reports whether pricetide has ever been started on this broker.
func (b *broker) hasTopics(ctx context.Context) (bool, error) {
	topics, err := b.admin.ListTopics(ctx)
	return topics.Has(b.cfg.TopicPrefix + pipeline.Users.Name()), err
}

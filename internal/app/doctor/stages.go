package doctor

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/base/deadletter"
	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/base/topics"
	"github.com/pricetide/pricetide/internal/view/health"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/stages"
	"github.com/pricetide/pricetide/stages/restore"
)

const (
	// stallDetectionTime is added to this check's timeout, to distinguish a slow stage from a stalled one.
	stallDetectionTime = 40 * time.Second
	// maxFetchDelay is how overdue a store's items may be before the doctor warns.
	maxFetchDelay = 15 * time.Minute

	fixServersAdvice = "Mend the faults of Redis and the broker, and run this again."
)

func (o Options) checkStages(ctx context.Context) []Finding {
	started, err := o.wasStarted(ctx)
	if err != nil {
		return []Finding{skipped("their progress is known only when Redis and the broker answer")}
	}
	if !started {
		return []Finding{fault("have never run on this broker", nil,
			"Start pricetide, or check kafka.brokers and kafka.topic_prefix.")}
	}
	p, disconnect, err := connect.Pipeline(ctx, o.Config, connect.Process{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return []Finding{fault("cannot be reached", err, fixServersAdvice)}
	}
	defer disconnect()
	var findings []Finding
	if err := restore.Check(ctx, p); err != nil {
		findings = append(findings, fault("cannot start on this Redis", err, "Do that, and then start pricetide."))
	}
	findings = append(findings, checkProgress(ctx, p)...)
	return append(findings, checkDeadLetters(ctx, p))
}

// wasStarted reports whether pricetide has ever run on this broker.
// It fails unless both Redis and the broker answer; their own checks then explain why.
func (o Options) wasStarted(ctx context.Context) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, o.Timeout)
	defer cancel()
	if err := connect.PingRedis(ctx, o.Config.Redis); err != nil {
		return false, err
	}
	b, err := openBroker(o.Config.Kafka)
	if err != nil {
		return false, err
	}
	defer b.client.Close()
	if err := b.client.Ping(ctx); err != nil {
		return false, err
	}
	return b.hasTopics(ctx)
}

// checkFetching only warns, since a store's budget or back-off also delays its items.
func checkFetching(ctx context.Context, p *pipeline.Pipeline) Finding {
	delays, err := schedule.New(p.Redis(), polling.Defaults()).Delays(ctx, time.Now())
	if err != nil {
		return fault("the schedule cannot be read", err, fixServersAdvice)
	}
	maps.DeleteFunc(delays, func(_ string, delay time.Duration) bool { return delay <= maxFetchDelay })
	if len(delays) == 0 {
		return ok("fetch is on time")
	}
	longest := slices.Max(slices.Collect(maps.Values(delays))).Round(time.Minute)
	return warning(fmt.Sprintf("fetch is up to %s late; stores that wait: %d", longest, len(delays)), nil,
		"`pricetide store list` shows each store's budget and back-off.")
}

func checkProgress(ctx context.Context, p *pipeline.Pipeline) []Finding {
	progress, err := health.Check(ctx, p, stages.Consumers)
	if err != nil {
		return []Finding{fault("their progress cannot be read", err, fixServersAdvice)}
	}
	findings := make([]Finding, len(progress))
	for i, stage := range progress {
		switch {
		case stage.Stalled:
			findings[i] = fault(stage.Role+" is stalled", nil, stage.Advice())
		case stage.Role == health.FetchRole:
			findings[i] = checkFetching(ctx, p)
		case stage.Records > 0:
			findings[i] = ok(fmt.Sprintf("%s is working on a backlog of %d", stage.Role, stage.Records))
		default:
			findings[i] = ok(stage.Role + " is up to date")
		}
	}
	return findings
}

func checkDeadLetters(ctx context.Context, p *pipeline.Pipeline) Finding {
	counts, err := deadletter.Replay(ctx, topics.Of(p), p.Redis(), deadletter.ReplayOptions{DryRun: true})
	switch {
	case err != nil:
		return fault("the dead letters cannot be read", err, fixServersAdvice)
	case counts.Replayed+counts.Unusable == 0:
		return ok("no dead letters are waiting")
	}
	return warning(fmt.Sprintf("dead letters: %d to replay, %d unusable", counts.Replayed, counts.Unusable), nil,
		"`pricetide tail dead-letters` gives their causes. Mend those, and run `pricetide dead-letters replay`. "+
			"Unusable ones cannot be replayed, and expire after 30 days.")
}

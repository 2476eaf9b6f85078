// Package history writes prices, verdicts, store events, checks, notifications, watch demand and stage lag to ClickHouse.
//
// It is five consumer groups: history reads the prices topic, checks the changes topic, outcomes
// the deliveries topic, demand the watches topic and erasures the users topic. Each can take
// a record again, or stop between two inserts, and still ends with the same rows. Each keeps
// bookmarks in ClickHouse, and so writes again whatever ClickHouse loses and the topics still hold.
package history

import (
	"context"
	"errors"
	"time"

	chgo "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/sethvargo/go-retry"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/clickhouse"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

const (
	// Every insert makes a part that ClickHouse must merge, so a trickle is gathered first.
	pace       = 250 * time.Millisecond
	checksPace = time.Second

	migrateInterval = time.Second
)

// Options says where history goes.
type Options struct {
	// ClickHouse names the server, the database and a user that may create tables in it.
	ClickHouse *chgo.Options
	Retention  config.Retention
}

// Run brings the tables up to date, waiting for ClickHouse if it must, and then consumes until ctx ends.
func Run(ctx context.Context, p *pipeline.Pipeline, opts Options) error {
	if opts.ClickHouse == nil {
		return errors.New("history: Options.ClickHouse is required")
	}
	conn, err := chgo.Open(opts.ClickHouse)
	if err != nil {
		return err
	}
	defer conn.Close()
	db := database{conn}
	reserveInputs(ctx, p)
	if err := db.prepare(ctx, p, opts); err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	checkLog := checkLog{db: db, keptDays: opts.Retention.CheckDays}
	demand := demand{db: db, epochs: newEpochs(p, db, pipeline.Watches.Name())}
	private := eraser{db: db, catalog: catalog.New(p.Redis())}

	recorder := newRecorder(p, db)
	keeper := &keeper{p: p, db: db, opts: opts}

	prices := pipeline.Sink[*schemas.PriceEvent]{
		Name: pricesStage, Input: pipeline.Prices, Pace: pace, Handle: recorder.record,
	}
	checks := pipeline.Sink[*schemas.ChangeEvent]{
		Name: checksStage, Input: pipeline.Changes, Pace: checksPace, Handle: checkLog.record,
	}
	outcomes := pipeline.Sink[*schemas.DeliveryEvent]{
		Name: outcomesStage, Input: pipeline.Deliveries, Pace: pace, Handle: private.recordOutcomes,
	}
	watches := pipeline.Sink[*schemas.Watch]{
		Name: demandStage, Input: pipeline.Watches, Pace: checksPace, Handle: demand.record,
	}
	erasures := pipeline.Sink[*schemas.UserEvent]{
		Name: erasuresStage, Input: pipeline.Users, Pace: checksPace, Validate: catalog.ValidateUserEvent, Handle: private.erase,
	}

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return runSink(ctx, keeper, prices, recorder.rewinding) })
	group.Go(func() error { return runSink(ctx, keeper, checks, nil) })
	group.Go(func() error { return runSink(ctx, keeper, outcomes, nil) })
	group.Go(func() error { return runSink(ctx, keeper, erasures, nil) })
	group.Go(func() error { return runSink(ctx, keeper, watches, nil) })
	group.Go(func() error {
		db.sampleLags(ctx, p)
		return nil
	})
	group.Go(func() error {
		keeper.run(ctx)
		return nil
	})
	return group.Wait()
}

// The role is five sinks. Each name is that of a consumer group.
const (
	pricesStage   = "history"
	checksStage   = "checks"
	outcomesStage = "outcomes"
	demandStage   = "demand"
	erasuresStage = "erasures"
)

// Inputs gives the topic that each sink reads.
var Inputs = map[string]string{
	pricesStage:   pipeline.Prices.Name(),
	checksStage:   pipeline.Changes.Name(),
	outcomesStage: pipeline.Deliveries.Name(),
	demandStage:   pipeline.Watches.Name(),
	erasuresStage: pipeline.Users.Name(),
}

// reserveInputs keeps records from expiring while a new installation waits for ClickHouse.
func reserveInputs(ctx context.Context, p *pipeline.Pipeline) {
	err := errors.Join(
		pipeline.Prices.Reserve(ctx, p, pricesStage),
		pipeline.Changes.Reserve(ctx, p, checksStage),
		pipeline.Deliveries.Reserve(ctx, p, outcomesStage),
	)
	if err != nil {
		// Either another process reads them already, or the broker is down, which every stage reports.
		p.Logger().Debug("history could not reserve its topics", "cause", err)
	}
}

// runSink runs a sink with its bookmarks in ClickHouse. onLoss, if set, hears of each loss before it is made up.
func runSink[E proto.Message](
	ctx context.Context, k *keeper, sink pipeline.Sink[E], onLoss func(context.Context, pipeline.Rewind) error,
) error {
	sink.Destination = bookmarks{keeper: k, stage: sink.Name, topic: sink.Input.Name(), onLoss: onLoss}
	handle := sink.Handle
	sink.Handle = func(ctx context.Context, records []pipeline.Record[E]) error {
		err := handle(ctx, records)
		k.noteFailure(err)
		return err
	}
	return sink.Run(ctx, k.p)
}

func (db database) prepare(ctx context.Context, p *pipeline.Pipeline, opts Options) error {
	var logged string
	return retry.Constant(ctx, migrateInterval, func(ctx context.Context) error {
		err := clickhouse.Migrate(ctx, opts.ClickHouse)
		if err == nil {
			err = db.retain(ctx, opts.Retention)
		}
		if err != nil && ctx.Err() == nil && err.Error() != logged {
			logged = err.Error()
			p.Logger().Warn("history waits for ClickHouse", "cause", err)
		}
		return retry.RetryableError(err)
	})
}

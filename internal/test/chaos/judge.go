package chaos

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	chgo "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/config"
)

// judge compares the stack with the world.
type judge struct {
	world *world
	db    *sql.DB
	kafka config.Kafka
	// last is the latest comparison.
	last comparison
}

func newJudge(cfg config.Config, w *world) (*judge, error) {
	analyst, err := connect.Analyst(cfg.ClickHouse)
	if err != nil {
		return nil, err
	}
	return &judge{world: w, db: chgo.OpenDB(analyst), kafka: cfg.Kafka}, nil
}

func (j *judge) close() { _ = j.db.Close() } // It was only read.

// compare gathers the evidence, and gives the current violations.
func (j *judge) compare(ctx context.Context) ([]string, error) {
	want := j.world.truthSnapshot()
	err := retryUntilOK(ctx, func() error {
		got, err := j.gather(ctx, want)
		if err == nil {
			j.last = comparison{want, got}
		}
		return err
	})
	return j.last.violations(), err
}

// awaitRound uses a new client each time, since the broker may have been replaced by one with other topics.
func (j *judge) awaitRound(ctx context.Context) error {
	opts, err := connect.Kafka(j.kafka)
	if err != nil {
		return err
	}
	admin, err := kadm.NewOptClient(opts...)
	if err != nil {
		return err
	}
	defer admin.Close()
	return awaitRound(ctx, admin, j.world)
}

// awaitClean waits until nothing is missing, and then until every stage has finished what its topic holds.
func (j *judge) awaitClean(ctx context.Context) error {
	for {
		violations, err := j.compare(ctx)
		if err == nil {
			err = j.awaitRound(ctx)
		}
		if err != nil || len(violations) == 0 {
			return errors.Join(err, violationsError(violations))
		}
	}
}

// verdict waits for the stack to come to rest, and reports what is wrong then.
func (j *judge) verdict(ctx context.Context, limit time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	violations, err := settle(ctx, j.awaitRound, func(ctx context.Context) ([]string, error) {
		stuck := j.world.cycling.Load()
		violations, err := j.compare(ctx)
		if stuck > 0 {
			violations = append(violations, fmt.Sprintf("stuck: %d items cannot finish their round", stuck))
		}
		return violations, err
	})
	return errors.Join(err, violationsError(violations))
}

// violationsError gives the count and the first example of each kind of violation, or nil if there is none.
func violationsError(violations []string) error {
	if len(violations) == 0 {
		return nil
	}
	examples := map[string][]string{}
	for _, violation := range violations {
		kind, example, _ := strings.Cut(violation, ": ")
		examples[kind] = append(examples[kind], example)
	}
	var lines []string
	for _, kind := range slices.Sorted(maps.Keys(examples)) {
		lines = append(lines, fmt.Sprintf("%5d %s, such as: %s", len(examples[kind]), kind, examples[kind][0]))
	}
	return fmt.Errorf("%d violations:\n%s", len(violations), strings.Join(lines, "\n"))
}

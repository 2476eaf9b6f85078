package chaos

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	chgo "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/pricetide/pricetide/internal/connect"
)

// judge waits for the stack to come to rest, and reports what is wrong then.
func (s *stack) judge(ctx context.Context, w *world) error {
	analyst, err := connect.Analyst(s.engines.Config.ClickHouse)
	if err != nil {
		return err
	}
	db := chgo.OpenDB(analyst)
	defer db.Close()
	kafka, err := connect.Kafka(s.engines.Config.Kafka)
	if err != nil {
		return err
	}
	admin, err := kadm.NewOptClient(kafka...)
	if err != nil {
		return err
	}
	defer admin.Close()

	ctx, cancel := context.WithTimeout(ctx, s.opts.Settle)
	defer cancel()
	var (
		want truth
		got  evidence
	)
	violations, err := settle(ctx, func(ctx context.Context) error { return lap(ctx, admin, w) }, func(ctx context.Context) ([]string, error) {
		var unfinished []string
		if count := w.swinging.Load(); count > 0 {
			unfinished = append(unfinished, fmt.Sprintf("stuck: %d items cannot finish their round", count))
		}
		want = w.truthNow()
		err := until(ctx, func() (err error) {
			got, err = w.gather(ctx, db)
			return err
		})
		return append(check(want, got), unfinished...), err
	})
	s.say("checked %s", summary(want, got))
	if len(violations) > 0 {
		err = errors.Join(err, fmt.Errorf("%d violations:\n%s", len(violations), byKind(violations)))
	}
	return err
}

func summary(want truth, got evidence) string {
	changes, ids := 0, map[string]bool{}
	for _, prices := range want.prices {
		changes += len(prices)
	}
	for _, r := range got.receipts {
		ids[r.id] = true
	}
	return fmt.Sprintf("%d watches, %d changes, %d rollups, %d notifications and %d repeats",
		len(want.owed), changes, len(want.prices), len(ids), len(got.receipts)-len(ids))
}

// byKind gives the count and the first example of each kind of violation.
func byKind(violations []string) string {
	examples := map[string][]string{}
	for _, violation := range violations {
		kind, example, _ := strings.Cut(violation, ": ")
		examples[kind] = append(examples[kind], example)
	}
	var lines []string
	for _, kind := range slices.Sorted(maps.Keys(examples)) {
		lines = append(lines, fmt.Sprintf("%5d %s, such as: %s", len(examples[kind]), kind, examples[kind][0]))
	}
	return strings.Join(lines, "\n")
}

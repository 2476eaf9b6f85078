package chaos

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/pricetide/pricetide/internal/base/retry"
	"github.com/pricetide/pricetide/pipeline"
)

const (
	// In a lap, every stage finishes what its topic held at the lap's start, so a record on its way moves
	// at least one topic on. The longest way, from a watch to its delivery's row in history, takes eight.
	quietLaps = 10
	// shortestLap makes the quiet laps outlast the stack's timers: leases, digests and retries.
	shortestLap = 1500 * time.Millisecond
)

var errLate = errors.New("undecided: time ran out before the stack came to rest, so what is missing may only be late")

// settle gives the violations that remain when quietLaps laps have changed nothing. They are final,
// however slow the machine. If ctx ends first, it gives the last ones seen, and errLate.
func settle(ctx context.Context, lap func(context.Context) error, look func(context.Context) ([]string, error)) ([]string, error) {
	var violations []string
	for quiet := 0; quiet < quietLaps; {
		var found []string
		err := lap(ctx)
		if err == nil {
			found, err = look(ctx)
		}
		if err != nil {
			return violations, fmt.Errorf("%w (%w): allow more with -settle", errLate, err)
		}
		if quiet++; !slices.Equal(found, violations) {
			quiet, violations = 0, found
		}
	}
	return violations, nil
}

// lap waits until a page has been fetched, and then until every stage has finished what its topic holds.
func lap(ctx context.Context, admin *kadm.Client, w *world) error {
	fetches := w.fetches.Load()
	if err := retry.Sleep(ctx, shortestLap); err != nil {
		return err
	}
	var ends kadm.ListedOffsets
	if err := until(ctx, func() (err error) {
		if w.fetches.Load() == fetches {
			return errors.New("no page is being fetched")
		}
		if ends, err = admin.ListEndOffsets(ctx); err != nil {
			return err
		}
		return ends.Error()
	}); err != nil {
		return err
	}
	return until(ctx, func() error {
		commits, err := fetchCommits(ctx, admin)
		if err != nil {
			return err
		}
		return checkReached(ends, commits)
	})
}

func fetchCommits(ctx context.Context, admin *kadm.Client) (map[string]kadm.OffsetResponses, error) {
	groups, err := admin.ListGroups(ctx)
	if err != nil {
		return nil, err
	}
	commits := map[string]kadm.OffsetResponses{}
	for group := range groups {
		if commits[group], err = admin.FetchOffsets(ctx, group); err != nil {
			return nil, err
		}
	}
	return commits, nil
}

// checkReached names a group whose commits are short of the ends.
func checkReached(ends kadm.ListedOffsets, commits map[string]kadm.OffsetResponses) error {
	for _, topic := range slices.Sorted(maps.Keys(ends)) {
		for partition, end := range ends[topic] {
			isRead := end.Offset == 0 || topic == pipeline.DeadLetters
			for group, offsets := range commits {
				if offsets[topic] == nil {
					continue
				}
				if behind := end.Offset - max(offsets[topic][partition].At, 0); behind > 0 {
					return fmt.Errorf("%s has yet to finish %d records of %s", group, behind, topic)
				}
				isRead = true
			}
			if !isRead {
				return fmt.Errorf("no stage has read %s yet", topic)
			}
		}
	}
	return nil
}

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
	// In a round, every stage finishes what its topic held at the round's start, so a record on its way moves
	// at least one topic on. The longest way, from a watch to its delivery's row in history, takes eight.
	quietRounds = 10
	// shortestRound makes the quiet rounds outlast the stack's timers: leases, digests and retries.
	shortestRound = 1500 * time.Millisecond
)

var errLate = errors.New("undecided: time ran out before the stack came to rest, so what is missing may only be late")

// settle gives the violations that remain when quietRounds rounds have changed nothing. They are final,
// however slow the machine. If ctx ends first, it gives the last ones seen, and errLate.
func settle(
	ctx context.Context,
	awaitRound func(context.Context) error,
	compare func(context.Context) ([]string, error),
) ([]string, error) {
	var violations []string
	for quiet := 0; quiet < quietRounds; {
		var found []string
		err := awaitRound(ctx)
		if err == nil {
			found, err = compare(ctx)
		}
		if err != nil {
			return violations, fmt.Errorf("%w (%w): allow more with -settle", errLate, err)
		}
		quiet++
		if !slices.Equal(found, violations) {
			quiet = 0
			violations = found
		}
	}
	return violations, nil
}

// awaitRound waits until a page has been fetched, and then until every stage has finished what its topic holds.
func awaitRound(ctx context.Context, admin *kadm.Client, w *world) error {
	fetches := w.fetches.Load()
	if err := retry.Sleep(ctx, shortestRound); err != nil {
		return err
	}
	var ends kadm.ListedOffsets
	if err := retryUntilOK(ctx, func() (err error) {
		if w.fetches.Load() == fetches {
			return errors.New("no page is being fetched")
		}
		ends, err = admin.ListEndOffsets(ctx)
		if err != nil {
			return err
		}
		return ends.Error()
	}); err != nil {
		return err
	}
	return retryUntilOK(ctx, func() error {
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
		commits[group], err = admin.FetchOffsets(ctx, group)
		if err != nil {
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

package fetch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/shop/extract"
	"github.com/pricetide/pricetide/internal/shop/storerule"
	"github.com/pricetide/pricetide/internal/view/schedule"
)

// maxSelectorTime bounds all the selectors of one page together, since the page holds its memory while they run.
const maxSelectorTime = 15 * time.Second

var errSelectorsTooSlow = fmt.Errorf("the link's selectors took over %s: use fewer or simpler ones", maxSelectorTime)

// readAll returns each task's result. Users with fewer selectors go first, so that one user cannot use up
// the time of the others.
func readAll(ctx context.Context, reader *extract.Reader, job schedule.Job) []extract.Result {
	counts := map[string]int{}
	order := make([]int, len(job))
	for i, task := range job {
		counts[userOf(task)]++
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Compare(counts[userOf(job[a])], counts[userOf(job[b])])
	})

	pages := make([]extract.Result, len(job))
	// The first read parses the page, which does not count against maxSelectorTime.
	pages[order[0]] = readOne(reader, job[order[0]])
	ctx, cancel := context.WithTimeout(ctx, maxSelectorTime)
	defer cancel()
	for _, i := range order[1:] {
		if ctx.Err() != nil && job[i].Selector != "" {
			pages[i] = errorResult(errSelectorsTooSlow.Error())
		} else {
			pages[i] = readOne(reader, job[i])
		}
	}
	return pages
}

// readOne recovers from a panic, so that one user's selector cannot fail the others at its link.
func readOne(reader *extract.Reader, task schedule.Task) (page extract.Result) {
	defer func() {
		if cause := recover(); cause != nil {
			page = errorResult(fmt.Sprintf("reading the page failed: %v", cause))
		}
	}()
	if task.Selector == "" {
		return publishable(reader.Read(nil))
	}
	selector, err := storerule.ParseSelector(task.Selector)
	if err != nil {
		return errorResult(err.Error())
	}
	return publishable(reader.Read(selector))
}

package guard_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/test/stagetest"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages"
)

// A check that was under way can arrive after the store's last watch is deleted, and before the next probe is due.
func TestAPauseEndsThoughItsLastChecksComeAfterItsLastWatch(t *testing.T) {
	p, now := enginetest.Pipeline(t), time.Now()
	readAllFrom(t, p, schemas.Source_SOURCE_PAGE, now.Add(-2*time.Minute), 100)
	readAllFrom(t, p, schemas.Source_SOURCE_PAGE, now.Add(-time.Minute), 101)
	readAllFrom(t, p, schemas.Source_SOURCE_PAGE, now, 1)
	stagetest.Start(t, p, stages.Guard)
	enginetest.Eventually(t, func() error {
		var got []string
		err := pipeline.Prices.Replay(t.Context(), p, pipeline.AtEnd(), func(records []pipeline.Record[*schemas.PriceEvent]) error {
			for _, record := range records {
				if event := record.Event.GetStore(); event != nil {
					got = append(got, enum.Name(event.GetAction()))
				}
			}
			return nil
		})
		if want := []string{"pause", "resume"}; err == nil && !slices.Equal(got, want) {
			return fmt.Errorf("the store's events are %q, want %q", got, want)
		}
		return err
	})
}

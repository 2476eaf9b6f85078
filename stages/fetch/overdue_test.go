package fetch

import (
	"log/slog"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/schemas"
)

func TestOnlyLateStoresAreReportedOverdue(t *testing.T) {
	queues := schedule.New(enginetest.Redis(t), polling.Defaults())
	for store, late := range map[string]time.Duration{"late.example": time.Hour, "punctual.example": 0} {
		watched := []schedule.Interest{{Item: &schemas.Item{Id: 1, Store: store, Url: "https://" + store}, Watchers: 1}}
		if err := queues.Sync(t.Context(), time.Now().Add(-late), watched); err != nil {
			t.Fatal(err)
		}
	}
	// ToFloat64 panics unless there is exactly one series.
	if got := testutil.ToFloat64(overdueCollector{queues, slog.New(slog.DiscardHandler)}); got < 3600 || got > 3660 {
		t.Errorf("overdue by %v s, want an hour", got)
	}
}

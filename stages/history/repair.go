package history

import (
	"context"
	"errors"
	"log/slog"
	"time"

	chgo "github.com/ClickHouse/clickhouse-go/v2"

	"github.com/pricetide/pricetide/clickhouse"
	"github.com/pricetide/pricetide/internal/base/retry"
)

const repairInterval = 3 * time.Second

// keepRepaired runs until ctx ends. It is silent about a server that is down, which the sinks report.
func keepRepaired(ctx context.Context, db *clickhouse.DB, logger *slog.Logger) {
	var logged string
	for ctx.Err() == nil {
		err := db.Repair(ctx, logger)
		if _, isRefusal := errors.AsType[*chgo.Exception](err); isRefusal && err.Error() != logged {
			logged = err.Error()
			logger.Warn("ClickHouse's tables could not be checked", "cause", err)
		}
		_ = retry.Sleep(ctx, repairInterval)
	}
}

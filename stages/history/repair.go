package history

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"time"

	"github.com/pricetide/pricetide/clickhouse"
	"github.com/pricetide/pricetide/internal/base/retry"
)

const repairInterval = 3 * time.Second

// keepRepaired runs until ctx ends. It is silent about a lost connection, which the sinks report.
func keepRepaired(ctx context.Context, db *clickhouse.DB, logger *slog.Logger) {
	var logged string
	for ctx.Err() == nil {
		err := db.Repair(ctx, logger)
		_, isNetwork := errors.AsType[net.Error](err)
		isOutage := isNetwork || errors.Is(err, io.EOF) || ctx.Err() != nil
		if err != nil && !isOutage && err.Error() != logged {
			logged = err.Error()
			logger.Warn("ClickHouse's tables could not be checked", "cause", err)
		}
		_ = retry.Sleep(ctx, repairInterval)
	}
}

package fetch

import (
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/pricetide/pricetide/internal/view/schedule"
)

const (
	// overdueAfter keeps punctual stores out of the metric, since users can add stores without limit.
	overdueAfter   = time.Minute
	overdueTimeout = 2 * time.Second
)

var overdueSeconds = prometheus.NewDesc("pricetide_fetch_overdue_seconds",
	"How long a store's most overdue check has waited, if over a minute.", []string{"store"}, nil)

// overdueCollector reads the shared schedule at each scrape, so it is right even when no check finishes.
type overdueCollector struct {
	schedule *schedule.Schedule
	logger   *slog.Logger
}

func (overdueCollector) Describe(descs chan<- *prometheus.Desc) { descs <- overdueSeconds }

func (o overdueCollector) Collect(metrics chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), overdueTimeout)
	defer cancel()
	delays, err := o.schedule.Delays(ctx, time.Now())
	if err != nil { // Failing the scrape would hide the other metrics just when Redis is down.
		o.logger.WarnContext(ctx, "overdue checks are missing from the metrics", "cause", err)
	}
	for store, delay := range delays {
		if delay > overdueAfter {
			metrics <- prometheus.MustNewConstMetric(overdueSeconds, prometheus.GaugeValue, delay.Seconds(), store)
		}
	}
}

package pipeline

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// The buckets of a batch's duration run from 1 ms to about a minute.
const (
	firstBucketSeconds = 0.001
	bucketFactor       = 4
	bucketCount        = 9
)

type metrics struct {
	records, deadLetters, retries, restarts *prometheus.CounterVec
	batchSeconds                            *prometheus.HistogramVec
	lag                                     *prometheus.GaugeVec
}

func newMetrics(registry prometheus.Registerer) *metrics {
	factory := promauto.With(registry)
	counter := func(name, help string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{"stage"})
	}
	return &metrics{
		records: counter("pricetide_stage_records_total",
			"Records that a stage has finished with."),
		deadLetters: counter("pricetide_stage_dead_letters_total",
			"Records that a stage sent to the dead-letter topic."),
		retries: counter("pricetide_stage_retries_total",
			"Failed tries at a batch."),
		restarts: counter("pricetide_stage_restarts_total",
			"Times that a stage was stuck and joined its group anew."),
		batchSeconds: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "pricetide_stage_batch_seconds",
			Help:    "Time from taking a batch to committing it.",
			Buckets: prometheus.ExponentialBuckets(firstBucketSeconds, bucketFactor, bucketCount),
		}, []string{"stage"}),
		lag: factory.NewGaugeVec(prometheus.GaugeOpts{
			Name: "pricetide_stage_lag_records",
			Help: "Records that a stage had yet to finish when it last read a partition.",
		}, []string{"stage", "partition"}),
	}
}

// expose makes a stage's counters visible at zero, so that their first increase can be seen.
func (m *metrics) expose(stage string) {
	for _, counter := range []*prometheus.CounterVec{m.records, m.deadLetters, m.retries, m.restarts} {
		counter.WithLabelValues(stage)
	}
}

package enginetest

import (
	"log/slog"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/pricetide/pricetide/pipeline"
)

// Pipeline gives a pipeline of two partitions on a broker and a Redis of its
// own. It logs to the test, and its metrics are a *prometheus.Registry.
func Pipeline(t testing.TB) *pipeline.Pipeline {
	t.Helper()
	p, err := pipeline.Connect(t.Context(), pipeline.Options{
		Kafka:      Kafka(t),
		Redis:      Redis(t),
		Partitions: 2,
		Logger:     slog.New(slog.NewTextHandler(t.Output(), nil)),
		Metrics:    prometheus.NewRegistry(),
	})
	must(t, err)
	t.Cleanup(p.Close)
	return p
}

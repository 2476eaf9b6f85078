package enginetest

import (
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/pipeline"
)

// Pipeline returns a pipeline of two partitions on a broker and a Redis of its
// own. It logs to the test, and its metrics are a *prometheus.Registry.
func Pipeline(t testing.TB) *pipeline.Pipeline {
	t.Helper()
	p, err := pipeline.Connect(t.Context(), pipeline.Options{
		Kafka:      Kafka(t),
		Redis:      Redis(t),
		Partitions: 2,
		Logger:     testLogger(t),
		Metrics:    prometheus.NewRegistry(),
	})
	must(t, err)
	t.Cleanup(p.Close)
	return p
}

// DurablePipeline is for benchmarks. Its broker is a process of its own that writes to disk, as under `pricetide up`.
func DurablePipeline(t testing.TB) *pipeline.Pipeline {
	t.Helper()
	process := connect.Process{Logger: testLogger(t), Metrics: prometheus.NewRegistry()}
	p, disconnect, err := connect.Pipeline(t.Context(), Stack(t, engine.Broker, engine.Redis).Config, process)
	must(t, err)
	t.Cleanup(disconnect)
	return p
}

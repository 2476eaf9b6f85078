package guard

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/pricetide/pricetide/internal/base/enum"
	rules "github.com/pricetide/pricetide/stages/internal/rules/guard"
)

type metrics struct {
	verdicts *prometheus.CounterVec
	// paused has a series only for paused stores, since users can bring any number of stores.
	paused *prometheus.GaugeVec
}

func newMetrics(registry prometheus.Registerer) metrics {
	factory := promauto.With(registry)
	return metrics{
		verdicts: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "pricetide_verdicts_total",
			Help: "Readings that the guard judged.",
		}, []string{"verdict", "reason"}),
		paused: factory.NewGaugeVec(prometheus.GaugeOpts{
			Name: "pricetide_store_paused",
			Help: "1 while a store's alerts are paused.",
		}, []string{"store"}),
	}
}

func (m metrics) record(judges []*rules.Judge) {
	for _, judge := range judges {
		for _, price := range judge.Out.Prices {
			m.verdicts.WithLabelValues(enum.Name(price.GetVerdict()), price.GetReason()).Inc()
		}
		if judge.Health.GetPause() != nil {
			m.paused.WithLabelValues(judge.Name).Set(1)
		} else {
			m.paused.DeleteLabelValues(judge.Name)
		}
	}
}

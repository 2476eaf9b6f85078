package deploy

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/test/stagetest"
	"github.com/pricetide/pricetide/internal/view/health"
	"github.com/pricetide/pricetide/stages"
)

func TestAlertRulesNameExportedMetrics(t *testing.T) {
	p := enginetest.Pipeline(t)
	health.NewMonitor(p, health.Options{Consumers: stages.Consumers})
	stagetest.Start(t, p, stages.Fetch)
	stagetest.Start(t, p, stages.Guard)

	uses := regexp.MustCompile(`(?:by \((\w+)\) \((?:increase\()?)?(pricetide_\w+)`).FindAllStringSubmatch(read(t, "alerts.yml"), -1)
	if len(uses) == 0 {
		t.Fatal("the rules name no metric")
	}
	enginetest.Eventually(t, func() error {
		exported := describe(p.Metrics().(*prometheus.Registry))
		for _, use := range uses {
			label, name := use[1], use[2]
			if !regexp.MustCompile(`fqName: "` + name + `".*variableLabels: \{[^}]*` + label).MatchString(exported) {
				return fmt.Errorf("no stage exports %s{%s}", name, label)
			}
		}
		return nil
	})
}

// describe gives a line for each metric, including those that have no series while all is well.
func describe(registry *prometheus.Registry) string {
	descs := make(chan *prometheus.Desc)
	go func() {
		registry.Describe(descs)
		close(descs)
	}()
	var lines strings.Builder
	for desc := range descs {
		fmt.Fprintln(&lines, desc)
	}
	return lines.String()
}

package broker

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/pricetide/pricetide/internal/app/engine/broker/commitlog"
)

const (
	cleanupPolicy    = "cleanup.policy"
	retention        = "retention.ms"
	tombstoneLife    = "delete.retention.ms"
	minCompactionLag = "min.compaction.lag.ms"
	maxCompactionLag = "max.compaction.lag.ms"
	dayMilliseconds  = "86400000"
)

// defaultConfig holds the settings that the broker acts on. It stores any others, and ignores them.
var defaultConfig = topicConfig{
	cleanupPolicy:    "delete",
	retention:        "-1",
	tombstoneLife:    dayMilliseconds,
	minCompactionLag: "0",
	maxCompactionLag: dayMilliseconds,
}

// topicConfig is a topic's settings, under Kafka's names.
type topicConfig map[string]string

func (c topicConfig) clone() topicConfig {
	cloned := topicConfig{}
	maps.Copy(cloned, c)
	return cloned
}

func (c topicConfig) withDefaults() topicConfig {
	all := defaultConfig.clone()
	maps.Copy(all, c)
	return all
}

// policy parses the settings into the rules by which the topic's logs are cleaned.
func (c topicConfig) policy() (commitlog.Policy, error) {
	var policy commitlog.Policy
	c = c.withDefaults()
	durations := map[string]*time.Duration{
		retention:        &policy.Retention,
		tombstoneLife:    &policy.TombstoneLife,
		minCompactionLag: &policy.MinCompactionLag,
		maxCompactionLag: &policy.MaxCompactionLag,
	}
	for name, duration := range durations {
		milliseconds, err := strconv.ParseInt(c[name], 10, 64)
		if err != nil {
			return policy, fmt.Errorf("%w: %s must be a whole number of milliseconds", kerr.InvalidConfig, name)
		}
		const longest = math.MaxInt64 / int64(time.Millisecond)
		*duration = time.Duration(min(max(milliseconds, 0), longest)) * time.Millisecond
	}
	policies := strings.Split(c[cleanupPolicy], ",")
	policy.Compact = slices.Contains(policies, "compact")
	if !slices.Contains(policies, "delete") {
		policy.Retention = 0
	}
	return policy, nil
}

package config

import (
	"errors"
	"slices"
)

// checkConflicts reports the settings that are valid alone but wrong together.
func (c *Config) checkConflicts() error {
	return errors.Join(
		c.Polling.checkConflicts(),
		unless(c.Kafka.SASL.Password == "" || c.Kafka.SASL.Username != "",
			"kafka.sasl.password is set without a user: set kafka.sasl.username"),
		unless(len(c.Redis.Addresses) <= 1 || c.Redis.Cluster,
			"redis.addresses names several servers: name one, or set redis.cluster to true"),
		unless(c.SMTP.Host == "" || c.SMTP.From != "",
			"smtp.host is set without a sender: set smtp.from, such as alerts@example.com"),
		c.Flights.checkConflicts(),
		c.Kafka.TLS.checkConflicts("kafka.tls"),
		c.Redis.TLS.checkConflicts("redis.tls"),
		c.ClickHouse.TLS.checkConflicts("clickhouse.tls"),
	)
}

// checkConflicts compares the floor and the ceiling only when the user chose both,
// so that setting one never clashes with the other's default.
func (p Polling) checkConflicts() error {
	defaults := Default().Polling
	hasDefault := p.Floor == defaults.Floor || p.Ceiling == defaults.Ceiling
	return unless(hasDefault || p.Floor <= p.Ceiling,
		"polling.floor is above polling.ceiling: lower the first or raise the second")
}

func (f Flights) checkConflicts() error {
	distinct := slices.Compact(slices.Sorted(slices.Values(f.Order)))
	return errors.Join(
		unless(len(distinct) == len(f.Order),
			"flights.order names a provider twice: name each once"),
		unless(len(f.Duffel.Keys) == 0 || slices.Contains(f.Order, "duffel"),
			"flights.duffel.keys is set, but Duffel is off, as its terms forbid metasearch: "+
				"if your agreement allows it, add duffel to flights.order"),
	)
}

func (t TLS) checkConflicts(section string) error {
	return errors.Join(
		unless(t.Enabled || t == TLS{},
			"%[1]s names files but is off: set %[1]s.enabled to true", section),
		unless((t.CertFile == "") == (t.KeyFile == ""),
			"%[1]s.cert_file and %[1]s.key_file go together: set both or neither", section),
	)
}

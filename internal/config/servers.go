package config

// NamesEveryServer reports whether c needs no embedded engine.
func (c *Config) NamesEveryServer() bool {
	return len(c.Kafka.Brokers) > 0 && len(c.Redis.Addresses) > 0 && len(c.ClickHouse.Addresses) > 0
}

// BorrowServers takes from other each server that c does not name.
func (c *Config) BorrowServers(other Config) {
	if len(c.Kafka.Brokers) == 0 {
		c.Kafka = other.Kafka
	}
	if len(c.Redis.Addresses) == 0 {
		c.Redis = other.Redis
	}
	if len(c.ClickHouse.Addresses) == 0 {
		c.ClickHouse = other.ClickHouse
	}
}

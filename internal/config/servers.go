package config

// Kafka says how to reach the broker, and how topics are created.
type Kafka struct {
	// Brokers lists host:port addresses. With none, the embedded broker is used.
	Brokers []string `key:"brokers" validate:"dive,format=address"`
	SASL    SASL     `key:"sasl"`
	TLS     TLS      `key:"tls"`
	// TopicPrefix goes before the name of every topic and consumer group.
	TopicPrefix string `key:"topic_prefix" validate:"omitempty,format=topic"`
	// Partitions is the number of partitions that a topic is created with.
	Partitions int32 `key:"partitions" default:"4" validate:"min=1,max=1024"`
	// Replicas is the number of replicas that a topic is created with, or zero for the broker's default.
	Replicas int16 `key:"replicas" validate:"min=0"`
}

// SASL is a Kafka login.
type SASL struct {
	// Mechanism is how the password is proved to the broker.
	Mechanism string `key:"mechanism" default:"scram-sha-256" validate:"oneof=plain scram-sha-256 scram-sha-512"`
	// Username turns SASL on when it is set.
	Username string `key:"username"`
	Password Secret `key:"password"`
}

// TLS secures the connection to one server.
type TLS struct {
	// Enabled connects with TLS 1.2 or later, and verifies the server.
	Enabled bool `key:"enabled"`
	// CAFile holds PEM authorities to trust in place of the system's.
	CAFile string `key:"ca_file" path:"true"`
	// CertFile holds a PEM client certificate.
	CertFile string `key:"cert_file" path:"true"`
	// KeyFile holds the PEM key of the client certificate.
	KeyFile string `key:"key_file" path:"true"`
}

// Redis says how to reach a Redis server or cluster.
type Redis struct {
	// Addresses is one host:port, or several of a cluster. With none, the embedded server is used.
	Addresses []string `key:"addresses" validate:"dive,format=address"`
	Username  string   `key:"username"`
	Password  Secret   `key:"password"`
	// Cluster says that the addresses belong to a Redis Cluster.
	Cluster bool `key:"cluster"`
	TLS     TLS  `key:"tls"`
}

// ClickHouse says how to reach the database that holds history.
type ClickHouse struct {
	// Addresses lists native-protocol host:port addresses, tried in order. With none, the embedded server is used.
	Addresses []string `key:"addresses" validate:"dive,format=address"`
	// HTTPAddress is the host:port of the HTTP interface, for "pricetide sql".
	// Empty means the host of the first address, with port 8123, or 8443 with TLS.
	HTTPAddress string `key:"http_address" validate:"omitempty,format=address"`
	// Database holds the tables and views.
	Database string `key:"database" default:"pricetide" validate:"format=identifier"`
	// Username is the user that migrates and writes.
	Username string `key:"username" default:"default"`
	Password Secret `key:"password"`
	// AnalystUsername is the read-only user of "pricetide sql". Empty means Username with readonly = 1.
	AnalystUsername string `key:"analyst_username"`
	AnalystPassword Secret `key:"analyst_password"`
	TLS             TLS    `key:"tls"`
}

// Retention says for how many days ClickHouse keeps rows. Zero is for ever.
type Retention struct {
	// CheckDays applies to the view "checks".
	CheckDays int `key:"check_days" default:"90" validate:"min=0,max=3650"`
	// VerdictDays applies to the view "verdicts".
	VerdictDays int `key:"verdict_days" validate:"min=0,max=3650"`
	// NotificationDays applies to the views "notifications" and "delivery_attempts".
	NotificationDays int `key:"notification_days" validate:"min=0,max=3650"`
	// StageLagDays applies to the view "stage_lag".
	StageLagDays int `key:"stage_lag_days" default:"30" validate:"min=0,max=3650"`
}

// NamesEveryServer reports whether c needs no embedded engine.
func (c *Config) NamesEveryServer() bool {
	return len(c.Kafka.Brokers) > 0 && len(c.Redis.Addresses) > 0 && len(c.ClickHouse.Addresses) > 0
}

// BorrowServers copies from other the settings of each server that c has no address for.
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

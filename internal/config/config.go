// Package config reads pricetide's settings from defaults, one optional YAML
// file and the environment, in that order.
//
// A key is one field. Its tags give its name (key), its default, and what it
// accepts (min, max, oneof, format).
package config

import "time"

// Config holds every setting.
type Config struct {
	Listen     string     `key:"listen" default:"127.0.0.1:8080" format:"address"`
	PublicURL  string     `key:"public_url" format:"url"`
	Log        Log        `key:"log"`
	Kafka      Kafka      `key:"kafka"`
	Redis      Redis      `key:"redis"`
	ClickHouse ClickHouse `key:"clickhouse"`
	Retention  Retention  `key:"retention"`
	Fetch      Fetch      `key:"fetch"`
	Polling    Polling    `key:"polling"`
	Flights    Flights    `key:"flights"`
	Guard      Guard      `key:"guard"`
	Match      Match      `key:"match"`
	Notify     Notify     `key:"notify"`
	SMTP       SMTP       `key:"smtp"`
	FCM        FCM        `key:"fcm"`
	APNs       APNs       `key:"apns"`
	Limits     Limits     `key:"limits"`
}

// Log says what is logged and how.
type Log struct {
	Level  string `key:"level" default:"info" oneof:"debug info warn error"`
	Format string `key:"format" default:"text" oneof:"text json"`
}

// Kafka names the brokers. With none, the embedded one is used.
type Kafka struct {
	Brokers     []string `key:"brokers" format:"address"`
	SASL        SASL     `key:"sasl"`
	TLS         TLS      `key:"tls"`
	TopicPrefix string   `key:"topic_prefix" format:"topic"`
	Partitions  int32    `key:"partitions" default:"4" min:"1" max:"1024"`
	// Replicas is zero for the broker's default.
	Replicas int16 `key:"replicas" min:"0"`
}

// SASL is a Kafka login. It is used when Username is set.
type SASL struct {
	Mechanism string `key:"mechanism" default:"scram-sha-256" oneof:"plain scram-sha-256 scram-sha-512"`
	Username  string `key:"username"`
	Password  Secret `key:"password"`
}

// TLS secures the connection to one server.
type TLS struct {
	Enabled  bool   `key:"enabled"`
	CAFile   string `key:"ca_file" format:"path"`
	CertFile string `key:"cert_file" format:"path"`
	KeyFile  string `key:"key_file" format:"path"`
}

// Redis names a server or a cluster. With no address, the embedded one is used.
type Redis struct {
	Addresses []string `key:"addresses" format:"address"`
	Username  string   `key:"username"`
	Password  Secret   `key:"password"`
	Cluster   bool     `key:"cluster"`
	TLS       TLS      `key:"tls"`
}

// ClickHouse names the servers' native ports. With none, the embedded one is used.
type ClickHouse struct {
	Addresses       []string `key:"addresses" format:"address"`
	HTTPAddress     string   `key:"http_address" format:"address"`
	Database        string   `key:"database" default:"pricetide" format:"identifier"`
	Username        string   `key:"username" default:"default"`
	Password        Secret   `key:"password"`
	AnalystUsername string   `key:"analyst_username"`
	AnalystPassword Secret   `key:"analyst_password"`
	TLS             TLS      `key:"tls"`
}

// Retention says for how many days ClickHouse keeps rows. Zero is for ever.
type Retention struct {
	CheckDays        int `key:"check_days" default:"90" min:"0" max:"3650"`
	VerdictDays      int `key:"verdict_days" min:"0" max:"3650"`
	NotificationDays int `key:"notification_days" min:"0" max:"3650"`
	StageLagDays     int `key:"stage_lag_days" default:"30" min:"0" max:"3650"`
}

// Fetch governs requests to stores.
type Fetch struct {
	AllowPrivate bool    `key:"allow_private"`
	Rate         float64 `key:"rate" default:"5" min:"0.0001" max:"1000000"`
	// UserAgent is empty for the fetcher's own.
	UserAgent string        `key:"user_agent" format:"line"`
	Timeout   time.Duration `key:"timeout" default:"30s" min:"1ms"`
	// Browser is Chromium's program, or empty to look on PATH.
	Browser string `key:"browser" format:"line"`
	// StoreRules is a file or folder of rules, which add to the shipped ones.
	StoreRules string `key:"store_rules" format:"path"`
}

// Polling sets the gaps between checks of one item.
type Polling struct {
	Start   time.Duration `key:"start" default:"1h" min:"1ms"`
	Floor   time.Duration `key:"floor" default:"15m" min:"1ms"`
	Ceiling time.Duration `key:"ceiling" default:"24h" min:"1ms"`
	Lease   time.Duration `key:"lease" default:"5m" min:"1ms"`
	Hot     time.Duration `key:"hot" default:"15m" min:"1ms"`
	Warm    time.Duration `key:"warm" default:"2h" min:"1ms"`
	// DailyChecks is the allowance of requests to all shops together.
	DailyChecks int `key:"daily_checks" default:"1300000" min:"1"`

	RouteHot     time.Duration `key:"route_hot" default:"15m" min:"1ms"`
	RouteWarm    time.Duration `key:"route_warm" default:"30m" min:"1ms"`
	RouteCool    time.Duration `key:"route_cool" default:"2h" min:"1ms"`
	RouteCold    time.Duration `key:"route_cold" default:"6h" min:"1ms"`
	RouteSample  int           `key:"route_sample" default:"62" min:"1" max:"1000"`
	BusinessZone string        `key:"business_zone" default:"UTC"`
}

// Guard says which prices are held, and for how long.
type Guard struct {
	ConfirmAfter     time.Duration `key:"confirm_after" default:"10m" min:"0"`
	FareConfirmAfter time.Duration `key:"fare_confirm_after" default:"5m" min:"0"`
	FareBounce       time.Duration `key:"fare_bounce" default:"30m" min:"0"`
	HoldPercent      float64       `key:"hold_percent" default:"40" min:"1" max:"100"`
	DeepPercent      float64       `key:"deep_percent" default:"80" min:"1" max:"100"`
	Window           time.Duration `key:"window" default:"1h" min:"1ms"`
}

// Match says when a watch fires.
type Match struct {
	RefirePercent   float64       `key:"refire_percent" default:"2" min:"0" max:"100"`
	RearmPercent    float64       `key:"rearm_percent" default:"2" min:"0" max:"100"`
	MeanDropPercent float64       `key:"mean_drop_percent" default:"10" min:"0" max:"100"`
	MinDropPercent  float64       `key:"min_drop_percent" default:"2" min:"0" max:"100"`
	MinHistory      time.Duration `key:"min_history" default:"72h" min:"0"`
	BigDrop         Amounts       `key:"big_drop" default:"USD=50"`
}

// Notify spaces out messages.
type Notify struct {
	DigestWait time.Duration `key:"digest_wait" default:"1m" min:"0"`
	MinGap     time.Duration `key:"min_gap" default:"10m" min:"0"`
	Debounce   time.Duration `key:"debounce" default:"4h" min:"0"`
	// DailyCap is zero for no cap.
	DailyCap int `key:"daily_cap" default:"6" min:"0"`
	// A watch's owner is told once FailingChecks in a row have failed, over FailingAfter.
	FailingChecks int           `key:"failing_checks" default:"5" min:"1"`
	FailingAfter  time.Duration `key:"failing_after" default:"24h" min:"0"`
}

// SMTP names the mail server. With no host, no email is sent.
type SMTP struct {
	Host string `key:"host"`
	// Port is zero for the usual one of the TLS mode.
	Port     int    `key:"port" min:"0" max:"65535"`
	Username string `key:"username"`
	Password Secret `key:"password"`
	From     string `key:"from" format:"email"`
	TLS      string `key:"tls" default:"auto" oneof:"auto starttls implicit none"`
	// Confirm has the owner of an address agree before it gets alerts.
	Confirm bool `key:"confirm" default:"true"`
}

// FCM names a Firebase project. With no credentials, nothing is sent through it.
type FCM struct {
	CredentialsFile string `key:"credentials_file" format:"path"`
	// Endpoint is empty for Google's.
	Endpoint string `key:"endpoint" format:"url"`
}

// APNs names an app at Apple. With no key, nothing is sent to it.
type APNs struct {
	KeyFile string `key:"key_file" format:"path"`
	KeyID   string `key:"key_id" format:"line"`
	TeamID  string `key:"team_id" format:"line"`
	Topic   string `key:"topic" format:"line"`
	// Endpoint is empty for Apple's production one.
	Endpoint string `key:"endpoint" format:"url"`
}

// Limits bounds what one user may store and ask.
type Limits struct {
	WatchesPerUser    int `key:"watches_per_user" default:"10000" min:"1"`
	ChannelsPerUser   int `key:"channels_per_user" default:"20" min:"1" max:"20"`
	RequestsPerMinute int `key:"requests_per_minute" default:"120000" min:"1"`
}

// FreshFor is how old an item's last check may be when its notification is sent: the digest
// wait, and time for the pipeline. That is 2 minutes, or less where holds have been shortened.
func (c Config) FreshFor() time.Duration {
	return c.Notify.DigestWait + min(max(c.Guard.ConfirmAfter/5, time.Second), 2*time.Minute)
}

// Default gives the settings that apply when nothing is configured.
func Default() Config {
	var c Config
	for _, k := range c.keys() {
		if text, ok := k.tag.Lookup("default"); ok {
			if err := k.set(text); err != nil {
				panic("config: default of " + k.name + ": " + err.Error())
			}
		}
	}
	return c
}

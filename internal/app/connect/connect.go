// Package connect turns config into clients. Embedded and outside servers are
// reached through the same code.
package connect

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"time"

	chgo "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/pricetide/pricetide/internal/config"
)

const (
	dialTimeout = 5 * time.Second
	// redisReadTimeout is long because a large batch waits for the disk.
	redisReadTimeout = 30 * time.Second
)

// Redis returns a client that connects on first use. The caller closes it.
func Redis(cfg config.Redis) (redis.UniversalClient, error) {
	if len(cfg.Addresses) == 0 {
		return nil, errors.New("no Redis server is named: set redis.addresses")
	}
	secure, err := tlsConfig("redis.tls", cfg.TLS)
	if err != nil {
		return nil, err
	}
	return redis.NewUniversalClient(&redis.UniversalOptions{
		Addrs:                    cfg.Addresses,
		IsClusterMode:            cfg.Cluster,
		Username:                 cfg.Username,
		Password:                 cfg.Password.Reveal(),
		TLSConfig:                secure,
		DialTimeout:              dialTimeout,
		ReadTimeout:              redisReadTimeout,
		ContextTimeoutEnabled:    true,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	}), nil
}

// Kafka returns the options that reach and log in to the brokers.
func Kafka(cfg config.Kafka) ([]kgo.Opt, error) {
	if len(cfg.Brokers) == 0 {
		return nil, errors.New("no Kafka broker is named: set kafka.brokers")
	}
	secure, err := tlsConfig("kafka.tls", cfg.TLS)
	if err != nil {
		return nil, err
	}
	opts := []kgo.Opt{kgo.SeedBrokers(cfg.Brokers...), kgo.DialTimeout(dialTimeout)}
	if secure != nil {
		opts = append(opts, kgo.DialTLSConfig(secure))
	}
	if cfg.SASL.Username != "" {
		opts = append(opts, kgo.SASL(mechanism(cfg.SASL)))
	}
	return opts, nil
}

func mechanism(login config.SASL) sasl.Mechanism {
	user := login.Username
	password := login.Password.Reveal()
	switch login.Mechanism {
	case "plain":
		return plain.Auth{User: user, Pass: password}.AsMechanism()
	case "scram-sha-512":
		return scram.Auth{User: user, Pass: password}.AsSha512Mechanism()
	default:
		return scram.Auth{User: user, Pass: password}.AsSha256Mechanism()
	}
}

// ClickHouse returns the options of the user that writes history.
func ClickHouse(cfg config.ClickHouse) (*chgo.Options, error) {
	if len(cfg.Addresses) == 0 {
		return nil, errors.New("no ClickHouse server is named: set clickhouse.addresses")
	}
	secure, err := tlsConfig("clickhouse.tls", cfg.TLS)
	if err != nil {
		return nil, err
	}
	return &chgo.Options{
		Addr:        cfg.Addresses,
		Auth:        chgo.Auth{Database: cfg.Database, Username: cfg.Username, Password: cfg.Password.Reveal()},
		TLS:         secure,
		DialTimeout: dialTimeout,
		Compression: &chgo.Compression{Method: chgo.CompressionLZ4},
	}, nil
}

// Analyst returns the options of the read-only user. Where none is configured it
// is the writing user, in a session that the server keeps read-only.
func Analyst(cfg config.ClickHouse) (*chgo.Options, error) {
	opts, err := ClickHouse(cfg)
	if err != nil {
		return nil, err
	}
	if cfg.AnalystUsername == "" {
		opts.Settings = chgo.Settings{"readonly": 1}
	} else {
		opts.Auth.Username = cfg.AnalystUsername
		opts.Auth.Password = cfg.AnalystPassword.Reveal()
	}
	return opts, nil
}

// tlsConfig loads the files of a TLS section, whose name it uses in errors. It returns nil when TLS is off.
func tlsConfig(section string, cfg config.TLS) (*tls.Config, error) {
	if !cfg.Enabled {
		return nil, nil
	}
	secure := &tls.Config{MinVersion: tls.VersionTLS12}
	if cfg.CAFile != "" {
		authorities, err := os.ReadFile(cfg.CAFile)
		if err != nil {
			return nil, fmt.Errorf("%s.ca_file: %w", section, err)
		}
		secure.RootCAs = x509.NewCertPool()
		if !secure.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("%s.ca_file: %s holds no certificate: name a PEM file", section, cfg.CAFile)
		}
	}
	if cfg.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(cfg.CertFile, cfg.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("%[1]s.cert_file and %[1]s.key_file: %[2]w", section, err)
		}
		secure.Certificates = []tls.Certificate{pair}
	}
	return secure, nil
}

package connect_test

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/test/enginetest"
)

func TestMain(m *testing.M) { enginetest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// mutualTLS makes one certificate that is authority, server and client.
func mutualTLS(t *testing.T) (config.TLS, *tls.Config) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	certFile, keyFile := filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	must(t, os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}), 0o600))
	must(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}), 0o600))
	pair, err := tls.LoadX509KeyPair(certFile, keyFile)
	must(t, err)
	trusted := x509.NewCertPool()
	trusted.AddCert(pair.Leaf)
	return config.TLS{Enabled: true, CAFile: certFile, CertFile: certFile, KeyFile: keyFile},
		&tls.Config{Certificates: []tls.Certificate{pair}, ClientCAs: trusted, ClientAuth: tls.RequireAndVerifyClientCert}
}

// behindTLS gives the address of a proxy that ends TLS in front of a server.
func behindTLS(t *testing.T, secure *tls.Config, addresses []string) []string {
	t.Helper()
	listener, err := tls.Listen("tcp", "127.0.0.1:0", secure)
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	relay := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if server, err := new(net.Dialer).DialContext(t.Context(), "tcp", addresses[0]); err == nil {
				go relay(server, client)
				go relay(client, server)
			}
		}
	}()
	return []string{listener.Addr().String()}
}

func TestTLSAndLogins(t *testing.T) {
	files, secure := mutualTLS(t)
	cfg := enginetest.Stack(t, engine.Redis, engine.ClickHouse).Config
	admin, err := connect.Redis(cfg.Redis)
	must(t, err)
	defer admin.Close()
	must(t, admin.Do(t.Context(), "ACL", "SETUSER", "app", "on", ">secret", "+@all").Err())
	redis := config.Redis{Addresses: behindTLS(t, secure, cfg.Redis.Addresses), Username: "app", Password: "secret"}
	clickHouse := cfg.ClickHouse
	clickHouse.Addresses = behindTLS(t, secure, clickHouse.Addresses)

	pings := map[string]func(context.Context, config.TLS) error{
		"redis": func(ctx context.Context, files config.TLS) error {
			redis.TLS = files
			return connect.PingRedis(ctx, redis)
		},
		"clickhouse": func(ctx context.Context, files config.TLS) error {
			clickHouse.TLS = files
			return connect.PingClickHouse(ctx, clickHouse)
		},
	}
	for _, mechanism := range []string{"plain", "scram-sha-256", "scram-sha-512"} {
		broker, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.TLS(secure), kfake.EnableSASL(), kfake.Superuser(strings.ToUpper(mechanism), "app", "secret"))
		must(t, err)
		t.Cleanup(broker.Close)
		pings["kafka with "+mechanism] = func(ctx context.Context, files config.TLS) error {
			login := config.SASL{Mechanism: mechanism, Username: "app", Password: "secret"}
			return connect.PingKafka(ctx, config.Kafka{Brokers: broker.ListenAddrs(), SASL: login, TLS: files})
		}
	}

	untrusting := files
	untrusting.CAFile = ""
	for name, ping := range pings {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			must(t, ping(t.Context(), files))
			if err := ping(t.Context(), untrusting); err == nil || !strings.Contains(err.Error(), "certificate") {
				t.Errorf("with an unknown authority, got %v", err)
			}
		})
	}
}

func TestBadTLSFilesNameTheirKey(t *testing.T) {
	files, _ := mutualTLS(t)
	for want, bad := range map[string]config.TLS{
		"redis.tls.ca_file: open": {Enabled: true, CAFile: files.CAFile + ".absent"},
		"holds no certificate":    {Enabled: true, CAFile: files.KeyFile},
		"redis.tls.cert_file":     {Enabled: true, CertFile: files.KeyFile, KeyFile: files.CertFile},
	} {
		_, err := connect.Redis(config.Redis{Addresses: []string{"unused.invalid:1"}, TLS: bad})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPipeline(t *testing.T) {
	cfg := enginetest.Stack(t, engine.Redis, engine.Broker).Config
	p, disconnect, err := connect.Pipeline(t.Context(), cfg, connect.Process{})
	must(t, err)
	must(t, p.Ping(t.Context()))
	disconnect()

	cfg.Redis.Password = "wrong"
	if _, _, err := connect.Pipeline(t.Context(), cfg, connect.Process{}); err == nil || !strings.Contains(err.Error(), "settings under redis") {
		t.Errorf("with a wrong password, got %v", err)
	}
}

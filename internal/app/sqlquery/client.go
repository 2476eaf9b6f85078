package sqlquery

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/base/retry"
	"github.com/pricetide/pricetide/internal/config"
)

// restartWait is how long a server that dropped a query gets to answer again.
const restartWait = 30 * time.Second

// The standard ports of ClickHouse's HTTP interface.
const (
	httpPort  = "8123"
	httpsPort = "8443"
)

// client sends queries to ClickHouse's HTTP interface with the analyst's login.
type client struct {
	transport          *http.Transport
	url                string
	username, password string
}

func newClient(cfg config.ClickHouse, format string) (*client, error) {
	analyst, err := connect.Analyst(cfg)
	if err != nil {
		return nil, err
	}
	parameters := url.Values{
		"database":       {analyst.Auth.Database},
		"default_format": {format},
		// Otherwise JSON and XML would carry a failure as if it were a result.
		"http_write_exception_in_output_format": {"0"},
	}
	for name, value := range analyst.Settings {
		parameters.Set(name, fmt.Sprint(value))
	}
	dialer := &net.Dialer{Timeout: analyst.DialTimeout}
	return &client{
		transport: &http.Transport{TLSClientConfig: analyst.TLS, DialContext: dialer.DialContext},
		url:       baseURL(cfg) + "/?" + parameters.Encode(),
		username:  analyst.Auth.Username,
		password:  analyst.Auth.Password,
	}, nil
}

// baseURL gives the configured HTTP address, or else the standard port of the first server.
func baseURL(cfg config.ClickHouse) string {
	scheme, port := "http://", httpPort
	if cfg.TLS.Enabled {
		scheme, port = "https://", httpsPort
	}
	host, _, _ := net.SplitHostPort(cfg.Addresses[0]) // The config's addresses are validated.
	return scheme + cmp.Or(cfg.HTTPAddress, net.JoinHostPort(host, port))
}

func (c *client) close() { c.transport.CloseIdleConnections() }

func (c *client) send(ctx context.Context, query string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, strings.NewReader(query))
	if err != nil {
		return nil, err
	}
	request.SetBasicAuth(c.username, c.password)
	return c.transport.RoundTrip(request)
}

// awaitServer waits until a trivial query gets any answer.
func (c *client) awaitServer(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, restartWait)
	defer cancel()
	ping := func(ctx context.Context) error {
		response, err := c.send(ctx, "SELECT 1")
		if err != nil {
			return err
		}
		return response.Body.Close()
	}
	return retry.Persist(ctx, ping, func(error, bool) {})
}

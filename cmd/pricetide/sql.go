package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/base/retry"
	"github.com/pricetide/pricetide/internal/config"
)

const (
	maxRefusalBytes = 8 << 10
	// restartWait is how long a server that dropped a query gets to answer again.
	restartWait = 30 * time.Second
)

type sqlCommand struct {
	stackFlags
	Query  string `arg:"" help:"One ClickHouse query. SHOW TABLES lists the views."`
	Format string `default:"PrettyCompact" help:"Any ClickHouse output format, such as CSV, CSVWithNames, TSV, JSON, JSONEachRow or Parquet."`
}

func (c *sqlCommand) Run(ctx context.Context) error {
	cfg, err := c.load()
	if err != nil {
		return err
	}
	return c.query(ctx, cfg.ClickHouse, os.Stdout)
}

// query goes over HTTP, where the server does the formatting.
func (c *sqlCommand) query(ctx context.Context, cfg config.ClickHouse, out io.Writer) error {
	if strings.TrimSpace(c.Query) == "" {
		return errors.New(`the query is empty: try pricetide sql "SELECT * FROM price_changes LIMIT 10"`)
	}
	opts, err := connect.Analyst(cfg)
	if err != nil {
		return err
	}
	parameters := url.Values{
		"database":       {opts.Auth.Database},
		"default_format": {c.Format},
		// Otherwise JSON and XML would carry a failure as if it were a result.
		"http_write_exception_in_output_format": {"0"},
	}
	for name, value := range opts.Settings {
		parameters.Set(name, fmt.Sprint(value))
	}
	transport := &http.Transport{TLSClientConfig: opts.TLS, DialContext: (&net.Dialer{Timeout: opts.DialTimeout}).DialContext}
	defer transport.CloseIdleConnections()
	send := func(ctx context.Context, query string) (*http.Response, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, httpInterface(cfg)+"/?"+parameters.Encode(), strings.NewReader(query))
		if err != nil {
			return nil, err
		}
		request.SetBasicAuth(opts.Auth.Username, opts.Auth.Password)
		return transport.RoundTrip(request)
	}

	response, err := send(ctx, c.Query)
	// The login cannot write, so a repeat is safe. There is only one, since the query may be what ended the server.
	if wasDropped(err) && awaitServer(ctx, send) == nil {
		response, err = send(ctx, c.Query)
	}
	if wasDropped(err) {
		return fmt.Errorf("ClickHouse closed the connection without an answer (%w): look for the cause in its log", err)
	}
	if err != nil {
		return fmt.Errorf("reach ClickHouse's HTTP interface (clickhouse.http_address): %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		refusal, _ := io.ReadAll(io.LimitReader(response.Body, maxRefusalBytes)) // Any part of it helps.
		return errors.New(cmp.Or(strings.TrimSpace(string(refusal)), response.Status))
	}
	if _, err := io.Copy(out, response.Body); err != nil {
		return fmt.Errorf("the result is incomplete: %w", err)
	}
	return nil
}

func wasDropped(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET)
}

// awaitServer waits until a trivial query gets any answer.
func awaitServer(ctx context.Context, send func(ctx context.Context, query string) (*http.Response, error)) error {
	ctx, cancel := context.WithTimeout(ctx, restartWait)
	defer cancel()
	try := func(ctx context.Context) error {
		response, err := send(ctx, "SELECT 1")
		if err != nil {
			return err
		}
		return response.Body.Close()
	}
	return retry.Persist(ctx, try, func(error, bool) {})
}

// httpInterface is the configured address, or else the standard port of the first server.
func httpInterface(cfg config.ClickHouse) string {
	scheme, port := "http://", "8123"
	if cfg.TLS.Enabled {
		scheme, port = "https://", "8443"
	}
	host, _, _ := net.SplitHostPort(cfg.Addresses[0]) // The config's addresses are validated.
	return scheme + cmp.Or(cfg.HTTPAddress, net.JoinHostPort(host, port))
}

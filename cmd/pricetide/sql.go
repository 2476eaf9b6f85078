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

	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/connect"
)

const maxRefusalBytes = 8 << 10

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
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, httpInterface(cfg)+"/?"+parameters.Encode(), strings.NewReader(c.Query))
	if err != nil {
		return err
	}
	request.SetBasicAuth(opts.Auth.Username, opts.Auth.Password)

	transport := &http.Transport{TLSClientConfig: opts.TLS, DialContext: (&net.Dialer{Timeout: opts.DialTimeout}).DialContext}
	defer transport.CloseIdleConnections()
	response, err := transport.RoundTrip(request)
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

// httpInterface is the configured address, or else the standard port of the first server.
func httpInterface(cfg config.ClickHouse) string {
	scheme, port := "http://", "8123"
	if cfg.TLS.Enabled {
		scheme, port = "https://", "8443"
	}
	host, _, _ := net.SplitHostPort(cfg.Addresses[0]) // The config's addresses are validated.
	return scheme + cmp.Or(cfg.HTTPAddress, net.JoinHostPort(host, port))
}

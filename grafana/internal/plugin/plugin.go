// Package plugin answers Grafana's queries from pricetide's ClickHouse database.
package plugin

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	chgo "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/grafana/grafana-plugin-sdk-go/backend/instancemgmt"
	"github.com/grafana/grafana-plugin-sdk-go/data"

	"github.com/pricetide/pricetide/grafana/internal/query"
	"github.com/pricetide/pricetide/internal/view/warehouse"
)

const (
	dialTimeout = 5 * time.Second
	// A dashboard asks for all its panels at once. The analyst may run 32 queries at a time.
	maxConnections = 16
)

// settings are what the config editor saves, but for the password.
type settings struct {
	Address  string `json:"address"`
	Database string `json:"database"`
	Username string `json:"username"`
	TLS      bool   `json:"tls"`
}

// source is one configured data source.
type source struct {
	settings
	db *warehouse.DB
}

// New gives the data source with the given settings. It connects on first use.
func New(_ context.Context, instance backend.DataSourceInstanceSettings) (instancemgmt.Instance, error) {
	s := &source{}
	if err := json.Unmarshal(instance.JSONData, &s.settings); err != nil {
		return nil, fmt.Errorf("read the data source's settings: %w", err)
	}
	s.Address, s.Database, s.Username = strings.TrimSpace(s.Address), cmp.Or(s.Database, "pricetide"), cmp.Or(s.Username, "analyst")
	opts := &chgo.Options{
		Addr:         []string{s.Address},
		Auth:         chgo.Auth{Database: s.Database, Username: s.Username, Password: instance.DecryptedSecureJSONData["password"]},
		DialTimeout:  dialTimeout,
		MaxOpenConns: maxConnections,
		Compression:  &chgo.Compression{Method: chgo.CompressionLZ4},
	}
	if s.TLS {
		opts.TLS = &tls.Config{MinVersion: tls.VersionTLS12}
	}
	var err error
	s.db, err = warehouse.Open(opts)
	return s, err
}

// Dispose is called when the settings change.
func (s *source) Dispose() { _ = s.db.Close() }

// QueryData answers each query on its own, so that a bad one fails alone.
func (s *source) QueryData(ctx context.Context, req *backend.QueryDataRequest) (*backend.QueryDataResponse, error) {
	response := backend.NewQueryDataResponse()
	for _, q := range req.Queries {
		frames, err := s.answer(ctx, q)
		if err == nil {
			response.Responses[q.RefID] = backend.DataResponse{Frames: frames}
			continue
		}
		status := backend.StatusBadGateway
		if errors.Is(err, errBadQuery) {
			status = backend.StatusBadRequest
		}
		response.Responses[q.RefID] = backend.ErrDataResponseWithSource(status, backend.ErrorSourceDownstream, s.explain(err))
	}
	return response, nil
}

func (s *source) answer(ctx context.Context, q backend.DataQuery) (data.Frames, error) {
	r, err := parse(q)
	if err != nil {
		return nil, err
	}
	switch r.Type {
	case query.PriceHistory:
		return s.eachItem(ctx, r, s.priceHistory)
	case query.DailyRange:
		return s.eachItem(ctx, r, s.dailyRange)
	case query.Fares:
		return s.eachCurrency(ctx, r, s.fares)
	case query.FareHistory:
		return s.eachCurrency(ctx, r, s.fareHistory)
	case query.BiggestDrops:
		return s.biggestDrops(ctx, r)
	case query.StoreHealth:
		return s.measure(ctx, r, storeMetrics)
	case query.Notifications:
		return s.measure(ctx, r, notificationMetrics)
	case query.StageLag:
		return s.series(ctx, r, stageLag)
	case query.Annotations:
		return s.annotations(ctx, r)
	case query.Variable:
		return s.variable(ctx, r)
	default:
		return nil, badQuery("%q is not a type of query: choose one in the editor", r.Type)
	}
}

// CheckHealth is the "Save & test" button.
func (s *source) CheckHealth(ctx context.Context, _ *backend.CheckHealthRequest) (*backend.CheckHealthResult, error) {
	stores, err := s.db.Stores(ctx)
	if err != nil {
		return &backend.CheckHealthResult{Status: backend.HealthStatusError, Message: s.explain(err)}, nil
	}
	return &backend.CheckHealthResult{Status: backend.HealthStatusOk, Message: fmt.Sprintf("Connected to %s. Stores with data: %d.", s.Database, len(stores))}, nil
}

// ClickHouse's error codes.
const (
	codeUnknownTable    = 60
	codeUnknownDatabase = 81
	codeAccessDenied    = 497
	codeLoginFailed     = 516
)

// explain says what went wrong and how to mend it.
func (s *source) explain(err error) string {
	if errors.Is(err, errBadQuery) || errors.Is(err, context.Canceled) {
		return err.Error()
	}
	refusal, refused := errors.AsType[*chgo.Exception](err)
	if !refused {
		if _, _, malformed := net.SplitHostPort(s.Address); malformed != nil || strings.Contains(s.Address, "/") {
			return "The address must be a host and ClickHouse's native port, as clickhouse:9000."
		}
		return fmt.Sprintf("No answer from ClickHouse at %s. Check that it runs, that this is its native port and not its HTTP port, and the TLS setting (%v).", s.Address, err)
	}
	switch refusal.Code {
	case codeLoginFailed:
		return fmt.Sprintf("ClickHouse refused the login of %s. Check the username and password.", s.Username)
	case codeUnknownDatabase:
		return fmt.Sprintf("ClickHouse has no database %s. Use the one in pricetide's clickhouse.database setting.", s.Database)
	case codeUnknownTable:
		return fmt.Sprintf("The database %s lacks pricetide's tables. Check its name, and start pricetide, which creates them.", s.Database)
	case codeAccessDenied:
		return fmt.Sprintf("%s may not read the database %s. Check its name, or grant SELECT on it.", s.Username, s.Database)
	default:
		return err.Error()
	}
}

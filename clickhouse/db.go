// Package clickhouse holds pricetide's tables and views, and the code that writes the tables.
//
// The migrations folder defines them. Programs read the views with any ClickHouse client: docs/reference/sql.md
// describes them, and the examples folder has queries. The Go names here serve the history stage, and are not a
// public API.
//
// Each kind of row has a file with its columns and its Write method. Every write can be repeated, or stop between
// two inserts, and still ends with the same rows. Prices are the hard case, and prices.go is the place to start.
package clickhouse

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	chgo "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"github.com/pricetide/pricetide/internal/config"
)

// DB writes pricetide's tables. It is safe for concurrent use.
type DB struct {
	conn      driver.Conn
	server    *chgo.Options
	retention config.Retention
	// metCorruption is set from when a query meets a corrupt file until Repair has checked the tables.
	metCorruption atomic.Bool
}

// Open does not wait for the server. The user that it names must be allowed to create tables in the database.
func Open(server *chgo.Options, retention config.Retention) (*DB, error) {
	conn, err := chgo.Open(server)
	if err != nil {
		return nil, err
	}
	return &DB{conn: conn, server: server, retention: retention}, nil
}

// Close ends the connections.
func (db *DB) Close() error { return db.conn.Close() }

// Prepare brings the tables and their retention up to date.
func (db *DB) Prepare(ctx context.Context) error {
	if err := Migrate(ctx, db.server); err != nil {
		return err
	}
	return db.applyRetention(ctx)
}

// hasCode reports whether ClickHouse refused a query with one of some error codes.
func hasCode(err error, codes ...int32) bool {
	refusal, ok := errors.AsType[*chgo.Exception](err)
	return ok && slices.Contains(codes, refusal.Code)
}

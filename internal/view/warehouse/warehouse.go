// Package warehouse holds the ClickHouse queries that the API, the Grafana plugin and fare advice share.
package warehouse

import (
	"context"
	"fmt"

	chgo "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

// DB is a pool of connections to value database. It is safe for concurrent use.
type DB struct {
	conn driver.Conn
}

// Open gives a pool that connects on first use, so the server need not be up.
func Open(opts *chgo.Options) (*DB, error) {
	conn, err := chgo.Open(opts)
	if err != nil {
		return nil, fmt.Errorf("clickhouse: %w", err)
	}
	return &DB{conn: conn}, nil
}

// Ping reports whether the server answers.
func (db *DB) Ping(ctx context.Context) error {
	if err := db.conn.Ping(ctx); err != nil {
		return fmt.Errorf("clickhouse: %w", err)
	}
	return nil
}

// Close drops the connections.
func (db *DB) Close() error { return db.conn.Close() }

// scanner converts the current row of a result.
type scanner[T any] func(driver.Rows) (T, error)

// collect runs a query and gives what scan makes of each row.
func collect[T any](ctx context.Context, db *DB, scan scanner[T], query string, args ...any) ([]T, error) {
	rows, err := db.conn.Query(ctx, query, args...)
	if err != nil {
		return nil, fmt.Errorf("clickhouse: %w", err)
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		value, err := scan(rows)
		if err != nil {
			return nil, fmt.Errorf("clickhouse: %w", err)
		}
		all = append(all, value)
	}
	if err := rows.Err(); err != nil {
		return nil, fmt.Errorf("clickhouse: %w", err)
	}
	return all, nil
}

package clickhouse

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	chgo "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/pressly/goose/v3"
)

const codeUnknownDatabase = 81

// ClickHouse has no lock to take, so every statement in these files must be safe to run twice.
//
//go:embed migrations/*.sql
var migrations embed.FS

// Migrate creates the database if it is missing and brings its tables and
// views up to date. Several processes may call it at once.
func (db *DB) Migrate(ctx context.Context) error {
	err := db.conn.Ping(ctx)
	if refusal, ok := errors.AsType[*chgo.Exception](err); ok && refusal.Code == codeUnknownDatabase {
		err = db.createDatabase(ctx)
	}
	if err == nil {
		err = db.applyMigrations(ctx)
	}
	if err != nil {
		return fmt.Errorf("migrate ClickHouse database %s: %w", db.opts.Auth.Database, err)
	}
	return nil
}

func (db *DB) createDatabase(ctx context.Context) error {
	opts := db.opts
	opts.Auth.Database = ""
	conn, err := chgo.Open(&opts)
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Exec(ctx, "CREATE DATABASE IF NOT EXISTS {name:Identifier}", chgo.Named("name", db.opts.Auth.Database))
}

func (db *DB) applyMigrations(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	pool := chgo.OpenDB(new(db.opts))
	defer pool.Close()
	provider, err := goose.NewProvider(goose.DialectClickHouse, pool, files,
		goose.WithTableName("internal_migrations"), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}

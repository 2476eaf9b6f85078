package clickhouse

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"

	chgo "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/pressly/goose/v3"
)

const (
	codeUnknownDatabase = 81
	migrationsTable     = "internal_migrations"
)

// ClickHouse has no lock to take, so every statement in these files must be safe to run twice.
//
//go:embed migrations/*.sql
var migrations embed.FS

// Migrate creates the database if it is missing and brings its tables and
// views up to date. Several processes may call it at once.
func Migrate(ctx context.Context, opts *chgo.Options) error {
	pool := chgo.OpenDB(new(*opts))
	defer pool.Close()
	err := pool.PingContext(ctx)
	if hasCode(err, codeUnknownDatabase) {
		err = createDatabase(ctx, *opts)
	}
	if err == nil {
		err = applyMigrations(ctx, pool)
	}
	if err != nil {
		return fmt.Errorf("migrate ClickHouse database %s: %w", opts.Auth.Database, err)
	}
	return nil
}

// Remigrate applies every migration again, which makes any table or view that has gone missing.
func Remigrate(ctx context.Context, opts *chgo.Options) error {
	pool := chgo.OpenDB(new(*opts))
	defer pool.Close()
	if _, err := pool.ExecContext(ctx, "DROP TABLE IF EXISTS "+migrationsTable+" SYNC"); err != nil {
		return fmt.Errorf("forget the migrations: %w", err)
	}
	return Migrate(ctx, opts)
}

func createDatabase(ctx context.Context, opts chgo.Options) error {
	name := opts.Auth.Database
	opts.Auth.Database = ""
	conn, err := chgo.Open(&opts)
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Exec(ctx, "CREATE DATABASE IF NOT EXISTS {name:Identifier}", chgo.Named("name", name))
}

func applyMigrations(ctx context.Context, pool *sql.DB) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectClickHouse, pool, files,
		goose.WithTableName(migrationsTable), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}

package doctor

import (
	"context"
	"crypto/rand"
	"errors"

	chgo "github.com/ClickHouse/clickhouse-go/v2"
)

// trialTablePrefix starts the name of the table that a run makes and drops.
const trialTablePrefix = "internal_doctor_"

// writeTable makes a trial table, writes and reads a row, and drops the table.
func writeTable(ctx context.Context, conn chgo.Conn) error {
	if err := dropAbandonedTables(ctx, conn); err != nil {
		return err
	}
	table := trialTablePrefix + rand.Text()
	defer func() {
		ctx, cancel := cleanupContext(ctx)
		defer cancel()
		_ = dropTable(ctx, conn, table) // If this fails, a later run drops it.
	}()
	if err := conn.Exec(ctx, "CREATE TABLE "+table+" (n UInt8) ENGINE = MergeTree ORDER BY n"); err != nil {
		return err
	}
	if err := conn.Exec(ctx, "INSERT INTO "+table+" SELECT 1"); err != nil {
		return err
	}
	var stored uint8
	return conn.QueryRow(ctx, "SELECT n FROM "+table).Scan(&stored)
}

// dropAbandonedTables drops the trial tables of runs that were killed.
func dropAbandonedTables(ctx context.Context, conn chgo.Conn) error {
	var tables []string
	err := conn.QueryRow(ctx, `
		SELECT groupArray(name) FROM system.tables
		WHERE database = currentDatabase() AND startsWith(name, ?)
		  AND metadata_modification_time < now() - INTERVAL 10 MINUTE`, trialTablePrefix).Scan(&tables)
	for _, table := range tables {
		err = errors.Join(err, dropTable(ctx, conn, table))
	}
	return err
}

func dropTable(ctx context.Context, conn chgo.Conn, table string) error {
	return conn.Exec(ctx, "DROP TABLE IF EXISTS {table:Identifier} SYNC", chgo.Named("table", table))
}

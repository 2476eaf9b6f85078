package clickhouse

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
)

func (db *DB) applyRetention(ctx context.Context) error {
	for _, rule := range []struct {
		table, timeColumn string
		days              int
	}{
		{checksTable.name, "observed_at", db.retention.CheckDays},
		{verdictsTable.name, "observed_at", db.retention.VerdictDays},
		{notificationsTable.name, "decided_at", db.retention.NotificationDays},
		{attemptsTable.name, "attempted_at", db.retention.NotificationDays},
		{lagTable.name, "sampled_at", db.retention.StageLagDays},
	} {
		if err := db.setTTL(ctx, rule.table, rule.timeColumn, rule.days); err != nil {
			return fmt.Errorf("set the retention of %s: %w", rule.table, err)
		}
	}
	return nil
}

// setTTL leaves a table alone if its TTL is right, since a new one is applied to every part.
func (db *DB) setTTL(ctx context.Context, table, timeColumn string, days int) error {
	var engine string
	const query = `SELECT engine_full FROM system.tables WHERE database = currentDatabase() AND name = ?`
	err := db.conn.QueryRow(ctx, query, table).Scan(&engine)
	if errors.Is(err, sql.ErrNoRows) {
		return nil // The table is lost. Repair makes it again, and then sets its retention.
	}
	if err != nil {
		return err
	}
	// Spelled as ClickHouse gives it back. The extra day keeps the last one whole.
	ttl := fmt.Sprintf(" TTL toDate(%s) + toIntervalDay(%d)", timeColumn, days+1)
	switch {
	case days == 0 && strings.Contains(engine, " TTL "):
		return db.conn.Exec(ctx, "ALTER TABLE "+table+" REMOVE TTL")
	case days > 0 && !strings.Contains(engine, ttl):
		return db.conn.Exec(ctx, "ALTER TABLE "+table+" MODIFY"+ttl)
	}
	return nil
}

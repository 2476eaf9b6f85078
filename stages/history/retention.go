package history

import (
	"context"
	"fmt"
	"strings"

	"github.com/pricetide/pricetide/internal/config"
)

func (db database) retain(ctx context.Context, r config.Retention) error {
	for _, rule := range []struct {
		table, timeColumn string
		days              int
	}{
		{checksTable.name, "observed_at", r.CheckDays},
		{verdictsTable.name, "observed_at", r.VerdictDays},
		{notificationsTable.name, "decided_at", r.NotificationDays},
		{attemptsTable.name, "attempted_at", r.NotificationDays},
		{lagTable.name, "sampled_at", r.StageLagDays},
	} {
		if err := db.setTTL(ctx, rule.table, rule.timeColumn, rule.days); err != nil {
			return fmt.Errorf("set the retention of %s: %w", rule.table, err)
		}
	}
	return nil
}

// setTTL leaves a table alone if its TTL is right, since a new one is applied to every part.
func (db database) setTTL(ctx context.Context, table, timeColumn string, days int) error {
	var engine string
	err := db.conn.QueryRow(ctx, "SELECT engine_full FROM system.tables WHERE database = currentDatabase() AND name = ?", table).Scan(&engine)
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

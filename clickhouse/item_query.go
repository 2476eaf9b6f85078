package clickhouse

import (
	"context"

	chgo "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/ext"
)

// itemQuery is a query about some items. It finds their ids in the table `wanted`,
// since thousands of them would not fit in its text.
type itemQuery struct {
	updates []*update
	query   string
	// Each row is the item id and then the columns that into takes.
	into []any
	// visit is called after each row is scanned.
	visit func(*update)
}

func (s itemQuery) run(ctx context.Context, db *DB) error {
	if len(s.updates) == 0 {
		return nil
	}
	wanted, err := ext.NewTable("wanted", ext.Column("item_id", "UInt64"))
	if err != nil {
		return err
	}
	byID := make(map[uint64]*update, len(s.updates))
	for _, u := range s.updates {
		byID[u.id] = u
		if err := wanted.Append(u.id); err != nil {
			return err
		}
	}
	rows, err := db.conn.Query(chgo.Context(ctx, chgo.WithExternalTable(wanted)), s.query)
	if err != nil {
		return err
	}
	defer rows.Close()
	var id uint64
	into := append([]any{&id}, s.into...)
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		s.visit(byID[id])
	}
	return rows.Err()
}

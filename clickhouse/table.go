package clickhouse

import (
	"context"
	"fmt"
	"strings"

	chgo "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"github.com/pricetide/pricetide/internal/base/enum"
)

// table says how rows of type R are inserted.
type table[R any] struct {
	name    string
	columns []column[R]
}

// column hands the driver a whole typed slice, which spares it a conversion for each value.
type column[R any] struct {
	name     string
	appendTo func(driver.BatchColumn, []R) error
}

func columnOf[R, V any](name string, value func(R) V) column[R] {
	return column[R]{name: name, appendTo: func(destination driver.BatchColumn, rows []R) error {
		values := make([]V, len(rows))
		for i, row := range rows {
			values[i] = value(row)
		}
		return destination.Append(values)
	}}
}

// enumColumn spells each distinct value once.
func enumColumn[R any, E enum.Value](name string, value func(R) E) column[R] {
	return column[R]{name: name, appendTo: func(destination driver.BatchColumn, rows []R) error {
		spellings := map[E]string{}
		return columnOf(name, func(row R) string {
			v := value(row)
			if _, known := spellings[v]; !known {
				spellings[v] = enum.Name(v)
			}
			return spellings[v]
		}).appendTo(destination, rows)
	}}
}

// insert returns once the rows can be read.
func (t table[R]) insert(ctx context.Context, db *DB, rows []R) error {
	if len(rows) == 0 {
		return nil
	}
	if err := t.send(ctx, db, rows); err != nil {
		return fmt.Errorf("insert into %s: %w", t.name, err)
	}
	return nil
}

func (t table[R]) send(ctx context.Context, db *DB, rows []R) error {
	names := make([]string, len(t.columns))
	for i, column := range t.columns {
		names[i] = column.name
	}
	ctx = chgo.Context(ctx, chgo.WithSettings(chgo.Settings{
		"async_insert":                           0,
		"max_partitions_per_insert_block":        0, // An import may span decades of months.
		"low_cardinality_allow_in_native_format": 0, // The server builds dictionaries faster than the driver.
	}))
	batch, err := db.conn.PrepareBatch(ctx, "INSERT INTO "+t.name+" ("+strings.Join(names, ", ")+")")
	if err != nil {
		return err
	}
	defer batch.Close()
	for i, column := range t.columns {
		if err := column.appendTo(batch.Column(i), rows); err != nil {
			return err
		}
	}
	return batch.Send()
}

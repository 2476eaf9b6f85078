package main

import (
	"context"
	"os"

	"github.com/pricetide/pricetide/internal/app/sqlquery"
)

type sqlCommand struct {
	stackFlags
	Query  string `arg:"" help:"One ClickHouse query. SHOW TABLES lists the views."`
	Format string `default:"PrettyCompact" help:"Any ClickHouse output format, such as CSV, CSVWithNames, TSV, JSON, JSONEachRow or Parquet."`
}

func (c *sqlCommand) Run(ctx context.Context) error {
	cfg, err := c.load()
	if err != nil {
		return err
	}
	opts := sqlquery.Options{ClickHouse: cfg.ClickHouse, Query: c.Query, Format: c.Format}
	return sqlquery.Print(ctx, os.Stdout, opts)
}

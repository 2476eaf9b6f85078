package main

import (
	"context"
	"encoding/json"
	"os"

	"github.com/pricetide/pricetide/internal/flights/backtest"
	"github.com/pricetide/pricetide/internal/importer"
)

type backtestCommand struct {
	fileFlags
	JSON bool `name:"json" help:"Print the report as JSON."`
}

func (c *backtestCommand) Run(ctx context.Context) error {
	var fares backtest.Fares
	addFares := func(rows *importer.Import) error { return rows.Each(ctx, fares.Add) }
	if err := c.process(ctx, "Read", addFares); err != nil {
		return err
	}
	report, err := fares.Run(ctx)
	if err != nil {
		return err
	}
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(report)
	}
	return report.Print(os.Stdout)
}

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
	if err := c.process(ctx, "Read", func(history *importer.Import) error { return history.Each(ctx, fares.Add) }); err != nil {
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

package main

import (
	"context"
	"encoding/json"
	"io"
	"os"

	"github.com/pricetide/pricetide/internal/app/pagecheck"
	"github.com/pricetide/pricetide/internal/config"
)

type checkCommand struct {
	Page     string `arg:"" name:"url-or-file" help:"A product link, or a saved page, gzipped or not."`
	URL      string `placeholder:"URL" help:"The link that a saved page came from. It picks the variant and helps to name the currency."`
	Selector string `placeholder:"CSS" help:"Read the price from this element alone, as a watch with a selector does."`
	Render   bool   `help:"Run the page's scripts in headless Chromium first."`
	NoRules  bool   `help:"Ignore the store rules, shipped and configured."`
	JSON     bool   `help:"Print one JSON object."`
	Config   string `env:"PRICETIDE_CONFIG" placeholder:"FILE" help:"YAML config file."`
}

func (c *checkCommand) Run(ctx context.Context) error { return c.run(ctx, os.Stdout) }

func (c *checkCommand) run(ctx context.Context, out io.Writer) error {
	cfg, err := config.Load(c.Config)
	if err != nil {
		return err
	}
	report, err := pagecheck.Run(ctx, pagecheck.Options{
		Page:      c.Page,
		SourceURL: c.URL,
		Selector:  c.Selector,
		Render:    c.Render,
		NoRules:   c.NoRules,
		Fetch:     cfg.Fetch,
	})
	if err != nil {
		return err
	}
	if c.JSON {
		return json.NewEncoder(out).Encode(report)
	}
	return report.Print(out)
}

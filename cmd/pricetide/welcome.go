package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/pricetide/pricetide/internal/app"
	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
)

// welcome prints the owner's sign-in link on the first start, and on later starts how to get a link.
// dataFlag is what another command needs to find this stack.
func welcome(ctx context.Context, out io.Writer, p *pipeline.Pipeline, publicURL, dataFlag string) error {
	userName := app.OwnerName
	link, err := app.CreateOwner(ctx, p, publicURL)
	switch {
	case err == nil:
		fmt.Fprintf(out, "Sign in as the admin %q: %s\n", app.OwnerName, link)
	case errors.Is(err, catalog.ErrNameTaken):
		fmt.Fprintf(out, "The web page is at %s\n", publicURL)
		if _, err := catalog.New(p.Redis()).UserByName(ctx, app.OwnerName); err != nil {
			userName = "NAME"
		}
	default:
		return err
	}
	fmt.Fprintf(out, "For a new sign-in link: pricetide user link %s%s\n", userName, dataFlag)
	_, err = fmt.Fprintf(out, "For an API token: pricetide user add NAME --admin%s\n", dataFlag)
	return err
}

// printAddresses says where the API, the data and each embedded server are.
func printAddresses(out io.Writer, engines *engine.Engines, dir, dataFlag string) {
	row := func(label, value string) { fmt.Fprintf(out, "  %-16s %s\n", label, value) }
	fmt.Fprintln(out, "pricetide is up; Ctrl-C stops it.")
	row("API", "http://"+engines.Config.Listen+"/v1")
	row("data", dir)
	for _, endpoint := range engines.Endpoints {
		row(endpoint.Name, endpoint.Address)
	}
	row("SQL", "pricetide sql"+dataFlag+` "SHOW TABLES"`)
	if server := engines.Config.ClickHouse; server.AnalystUsername != "" {
		row("SQL clients", fmt.Sprintf("user %s, database %s; the password is analyst_password in %s",
			server.AnalystUsername, server.Database, engines.ConfigFile()))
	}
}

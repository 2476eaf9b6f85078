package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
)

// ownerName is that of the admin whom the first start makes. It leaves the obvious ones to `user add`.
const ownerName = "owner"

// welcome makes the first admin and prints their link, or says how to get a link. flags are those that find this stack.
func welcome(ctx context.Context, out io.Writer, p *pipeline.Pipeline, publicURL, flags string) error {
	view, writer := catalog.New(p.Redis()), catalog.NewWriter(p)
	name, advice := ownerName, "For a new sign-in link"
	owner, _, err := writer.AddUser(ctx, ownerName, true)
	switch {
	case errors.Is(err, catalog.ErrNameTaken):
		if _, err := view.UserByName(ctx, ownerName); err != nil {
			name = "NAME"
		}
		advice = "The web page is at " + publicURL + "\n" + advice
	case err != nil:
		return err
	default:
		// Nobody has seen the first token.
		if err := writer.RevokeTokens(ctx, owner.GetId()); err != nil {
			return err
		}
		link, err := writer.SignInLink(ctx, owner.GetId(), publicURL)
		if err != nil {
			return err
		}
		advice = fmt.Sprintf("Sign in as the admin %q: %s\n%s", ownerName, link, advice)
	}
	_, err = fmt.Fprintf(out, "%s: pricetide user link %s%s\nFor an API token: pricetide user add NAME --admin%[3]s\n", advice, name, flags)
	return err
}

// refuseOwnedStack keeps a demo from a stack in real use, whose stores it would poll every few seconds,
// and whose users it would tell of invented fares.
func refuseOwnedStack(ctx context.Context, cfg config.Config) error {
	client, err := connect.Redis(cfg.Redis)
	if err != nil {
		return err
	}
	defer client.Close()
	switch _, err := catalog.New(client).UserByName(ctx, ownerName); {
	case errors.Is(err, catalog.ErrNotFound):
		return nil
	case err != nil:
		return err
	}
	return errors.New("this stack has been run without --demo, and a demo would disturb its watches: give the demo an empty folder with --data, and no servers in its config")
}

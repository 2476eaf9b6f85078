package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/pricetide/pricetide/internal/catalog"
	"github.com/pricetide/pricetide/internal/connect"
)

type userCommand struct {
	Add   userAddCommand   `cmd:"" help:"Create a user and print their token."`
	Token userTokenCommand `cmd:"" help:"Print another token for a user."`
}

type userAddCommand struct {
	stackFlags

	Name  string `arg:"" help:"Up to 64 letters, digits and . _ @ + -; letter case does not count."`
	Admin bool   `help:"Let the user push observations and act for others."`
}

func (c *userAddCommand) Run(ctx context.Context) error {
	return printToken(ctx, &c.stackFlags, c.issue)
}

func (c *userAddCommand) issue(ctx context.Context, writer *catalog.Writer) (string, error) {
	_, token, err := writer.AddUser(ctx, c.Name, c.Admin)
	if errors.Is(err, catalog.ErrNameTaken) {
		return "", fmt.Errorf("%w; choose another, or get a new token with `pricetide user token %s`", err, c.Name)
	}
	return token, err
}

type userTokenCommand struct {
	stackFlags

	Name   string `arg:"" help:"The user's name."`
	Revoke bool   `help:"Revoke the user's earlier tokens."`
}

func (c *userTokenCommand) Run(ctx context.Context) error {
	return printToken(ctx, &c.stackFlags, c.issue)
}

func (c *userTokenCommand) issue(ctx context.Context, writer *catalog.Writer) (token string, err error) {
	userID := catalog.UserID(c.Name)
	if c.Revoke {
		err = writer.RevokeTokens(ctx, userID)
	}
	if err == nil {
		token, err = writer.AddToken(ctx, userID)
	}
	switch {
	case errors.Is(err, catalog.ErrNotFound):
		return "", fmt.Errorf("there is no user %.70q; create one with `pricetide user add`", c.Name)
	case errors.Is(err, catalog.ErrLimit):
		return "", fmt.Errorf("%w; pass --revoke to replace them", err)
	}
	return token, err
}

// printToken prints the token alone, so that a script can capture it.
func printToken(ctx context.Context, stack *stackFlags, issue func(context.Context, *catalog.Writer) (string, error)) error {
	cfg, err := stack.load()
	if err != nil {
		return err
	}
	p, disconnect, err := connect.Pipeline(ctx, cfg, connect.Process{})
	if err != nil {
		return err
	}
	defer disconnect()
	token, err := issue(ctx, catalog.NewWriter(p))
	if err != nil {
		return err
	}
	_, err = fmt.Println(token)
	return err
}

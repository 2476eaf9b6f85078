package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/pricetide/pricetide/internal/view/catalog"
)

type userCommand struct {
	Add   userAddCommand   `cmd:"" help:"Create a user and print their token, and on standard error their sign-in link."`
	Token userTokenCommand `cmd:"" help:"Print another token for a user."`
	Link  userLinkCommand  `cmd:"" help:"Print a link that signs a browser in as a user."`
}

type userAddCommand struct {
	stackFlags

	Name  string `arg:"" help:"Up to 64 letters, digits and . _ @ + -; letter case does not count."`
	Admin bool   `help:"Let the user push observations and act for others."`
}

func (c *userAddCommand) Run(ctx context.Context) error {
	return c.printIssued(ctx, func(writer *catalog.Writer, publicURL string) (string, error) {
		token, err := c.issue(ctx, writer)
		if err != nil {
			return "", err
		}
		link, err := writer.SignInLink(ctx, catalog.UserID(c.Name), publicURL)
		if err != nil {
			return "", fmt.Errorf("%w; the user was added, so get a token with `pricetide user token %s`", err, c.Name)
		}
		fmt.Fprintln(os.Stderr, "Sign in:", link)
		return token, nil
	})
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
	return c.printIssued(ctx, func(writer *catalog.Writer, _ string) (string, error) {
		return c.issue(ctx, writer)
	})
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
		return "", noSuchUser(c.Name)
	case errors.Is(err, catalog.ErrLimit):
		return "", fmt.Errorf("%w; pass --revoke to replace them", err)
	}
	return token, err
}

type userLinkCommand struct {
	stackFlags

	Name string `arg:"" help:"The user's name."`
}

func (c *userLinkCommand) Run(ctx context.Context) error {
	return c.printIssued(ctx, func(writer *catalog.Writer, publicURL string) (string, error) {
		link, err := writer.SignInLink(ctx, catalog.UserID(c.Name), publicURL)
		if errors.Is(err, catalog.ErrNotFound) {
			return "", noSuchUser(c.Name)
		}
		return link, err
	})
}

func noSuchUser(name string) error {
	return fmt.Errorf("there is no user %.70q; create one with `pricetide user add`", name)
}

// issueFunc issues a token or a sign-in link.
type issueFunc func(writer *catalog.Writer, publicURL string) (string, error)

// printIssued prints a token or link alone, so that a script can capture it.
func (f *stackFlags) printIssued(ctx context.Context, issue issueFunc) error {
	cfg, p, disconnect, err := f.connect(ctx)
	if err != nil {
		return err
	}
	defer disconnect()
	issued, err := issue(catalog.NewWriter(p), cfg.BaseURL())
	if err != nil {
		return err
	}
	_, err = fmt.Println(issued)
	return err
}

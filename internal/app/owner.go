package app

import (
	"context"
	"errors"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
)

// OwnerName names the admin whom the first start creates. It leaves obvious names such as "admin" to `user add`.
const OwnerName = "owner"

// CreateOwner creates the first admin and gives their sign-in link.
// If an earlier start has done so, the error is catalog.ErrNameTaken.
func CreateOwner(ctx context.Context, p *pipeline.Pipeline, publicURL string) (string, error) {
	writer := catalog.NewWriter(p)
	owner, _, err := writer.AddUser(ctx, OwnerName, true)
	if err != nil {
		return "", err
	}
	// A new user comes with an API token, which nobody will see.
	if err := writer.RevokeTokens(ctx, owner.GetId()); err != nil {
		return "", err
	}
	return writer.SignInLink(ctx, owner.GetId(), publicURL)
}

// HasOwner reports whether the owner exists, which shows that the stack has been in real use.
func HasOwner(ctx context.Context, cfg config.Redis) (bool, error) {
	client, err := connect.Redis(cfg)
	if err != nil {
		return false, err
	}
	defer client.Close()
	_, err = catalog.New(client).UserByName(ctx, OwnerName)
	if errors.Is(err, catalog.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

package catalog

import (
	"context"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/schemas"
)

// UserID gives the id of the user with a name, in any letter case.
// Deriving it keeps names unique with no index of them.
func UserID(name string) uint64 {
	return ident.Derive("user", norm.NFC.String(cases.Fold().String(name)))
}

// User gives a user, or ErrNotFound.
func (c *Catalog) User(ctx context.Context, id uint64) (*schemas.User, error) {
	found, err := c.account(ctx, id)
	return found.user, err
}

// UserByName gives a user, or ErrNotFound. Letter case does not count.
func (c *Catalog) UserByName(ctx context.Context, name string) (*schemas.User, error) {
	return c.User(ctx, UserID(name))
}

// Channels gives a user's channels, oldest first, or ErrNotFound if there is no such user.
func (c *Catalog) Channels(ctx context.Context, userID uint64) ([]*schemas.Channel, error) {
	found, err := c.account(ctx, userID)
	return found.channels, err
}

// Recipient is a user with their channels, oldest first.
type Recipient struct {
	User     *schemas.User
	Channels []*schemas.Channel
}

// Recipients reads users in one round trip. Unknown and deleted ones are absent.
func (c *Catalog) Recipients(ctx context.Context, userIDs []uint64) (map[uint64]Recipient, error) {
	accounts, err := c.accounts(ctx, userIDs)
	if err != nil {
		return nil, err
	}
	recipients := make(map[uint64]Recipient, len(accounts))
	for i, found := range accounts {
		if found.exists() {
			recipients[userIDs[i]] = Recipient{User: found.user, Channels: found.channels}
		}
	}
	return recipients, nil
}

func (c *Catalog) account(ctx context.Context, userID uint64) (account, error) {
	stored, err := c.redis.Get(ctx, accountKey(userID)).Result()
	if err != nil && !errors.Is(err, redis.Nil) {
		return account{}, fmt.Errorf("reading a user: %w", err)
	}
	found, err := decodeAccount(stored, userID)
	if err == nil && !found.exists() {
		return account{}, ErrNotFound
	}
	return found, err
}

func (c *Catalog) accounts(ctx context.Context, userIDs []uint64) ([]account, error) {
	replies := make([]*redis.StringCmd, len(userIDs))
	err := c.pipelined(ctx, func(pipe redis.Pipeliner) {
		for i, id := range userIDs {
			replies[i] = pipe.Get(ctx, accountKey(id))
		}
	})
	if err != nil {
		return nil, fmt.Errorf("reading users: %w", err)
	}
	accounts := make([]account, len(userIDs))
	for i, id := range userIDs {
		if accounts[i], err = decodeAccount(replies[i].Val(), id); err != nil {
			return nil, err
		}
	}
	return accounts, nil
}

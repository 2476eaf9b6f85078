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

// UserID returns the id of the user with a name, in any letter case.
// Deriving the id from the name keeps names unique without an index of them.
func UserID(name string) uint64 {
	return ident.Derive("user", norm.NFC.String(cases.Fold().String(name)))
}

// User returns a user, or ErrNotFound.
func (c *Catalog) User(ctx context.Context, id uint64) (*schemas.User, error) {
	found, err := c.account(ctx, id)
	return found.user, err
}

// UserByName returns a user, or ErrNotFound. Letter case does not count.
func (c *Catalog) UserByName(ctx context.Context, name string) (*schemas.User, error) {
	return c.User(ctx, UserID(name))
}

// Channels returns a user's channels, oldest first, or ErrNotFound if there is no such user.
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

// account reads one account. It returns ErrNotFound if the user is unknown or deleted.
func (c *Catalog) account(ctx context.Context, userID uint64) (account, error) {
	stored, err := c.redis.Get(ctx, accountKey(userID)).Result()
	if err != nil && !errors.Is(err, redis.Nil) {
		return account{}, fmt.Errorf("reading a user: %w", err)
	}
	found, err := storedAccount{userID: userID, bytes: stored}.decode()
	if err == nil && !found.exists() {
		return account{}, ErrNotFound
	}
	return found, err
}

// accounts reads accounts in one round trip. That of an unknown user is empty.
func (c *Catalog) accounts(ctx context.Context, userIDs []uint64) ([]account, error) {
	stored, err := c.storedAccounts(ctx, userIDs)
	if err != nil {
		return nil, err
	}
	accounts := make([]account, len(stored))
	for i := range stored {
		accounts[i], err = stored[i].decode()
		if err != nil {
			return nil, err
		}
	}
	return accounts, nil
}

func (c *Catalog) storedAccounts(ctx context.Context, userIDs []uint64) ([]storedAccount, error) {
	replies := make([]*redis.StringCmd, len(userIDs))
	err := c.pipelined(ctx, func(pipe redis.Pipeliner) {
		for i, id := range userIDs {
			replies[i] = pipe.Get(ctx, accountKey(id))
		}
	})
	if err != nil {
		return nil, fmt.Errorf("reading users: %w", err)
	}
	accounts := make([]storedAccount, len(userIDs))
	for i, id := range userIDs {
		accounts[i] = storedAccount{userID: id, bytes: replies[i].Val()}
	}
	return accounts, nil
}

// DeletedUsers returns those of the users who have been deleted, in one round trip.
func (c *Catalog) DeletedUsers(ctx context.Context, userIDs []uint64) ([]uint64, error) {
	accounts, err := c.accounts(ctx, userIDs)
	var deleted []uint64
	for i, found := range accounts {
		if found.user.GetDeleted() {
			deleted = append(deleted, userIDs[i])
		}
	}
	return deleted, err
}

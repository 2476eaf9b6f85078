package catalog

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pricetide/pricetide/schemas"
)

// TokenID returns a token's public id, which is the first 63 bits of its hash.
func TokenID(token *schemas.Token) uint64 { return binary.BigEndian.Uint64(token.GetSha256()) >> 1 }

func expires(token *schemas.Token) bool { return token.GetExpiresAtMs() != 0 }

func hasExpired(token *schemas.Token) bool {
	return expires(token) && token.GetExpiresAtMs() <= time.Now().UnixMilli()
}

// Identify returns a token's user and record, or ErrNotFound, in one round trip.
func (c *Catalog) Identify(ctx context.Context, token string) (*schemas.User, *schemas.Token, error) {
	owner, _, _ := strings.Cut(strings.TrimPrefix(token, tokenPrefix), "_")
	const idBits = 63
	userID, err := strconv.ParseUint(owner, idBase, idBits)
	if err != nil {
		return nil, nil, ErrNotFound
	}
	found, err := c.account(ctx, userID)
	if err != nil {
		return nil, nil, err
	}
	digest := sha256.Sum256([]byte(token))
	at := slices.IndexFunc(found.tokens, func(t *schemas.Token) bool { return bytes.Equal(t.GetSha256(), digest[:]) })
	if at < 0 || hasExpired(found.tokens[at]) {
		return nil, nil, ErrNotFound
	}
	return found.user, found.tokens[at], nil
}

// Tokens returns a user's unexpired tokens, oldest first.
func (c *Catalog) Tokens(ctx context.Context, userID uint64) ([]*schemas.Token, error) {
	found, err := c.account(ctx, userID)
	slices.SortStableFunc(found.tokens, func(x, y *schemas.Token) int {
		return cmp.Compare(x.GetCreatedAtMs(), y.GetCreatedAtMs())
	})
	return slices.DeleteFunc(found.tokens, hasExpired), err
}

// tokenWithID returns nil if none of the tokens has the id.
func tokenWithID(tokens []*schemas.Token, id uint64) *schemas.Token {
	for _, token := range tokens {
		if TokenID(token) == id {
			return token
		}
	}
	return nil
}

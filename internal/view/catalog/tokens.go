package catalog

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pricetide/pricetide/schemas"
)

const (
	// tokenPrefix lets people and secret scanners recognise a token.
	tokenPrefix = "ptide_"
	// linkLife is how long a sign-in link works.
	linkLife = 7 * 24 * time.Hour
)

// newToken gives a token and its record, which is like the one given.
// A token names its user, so checking one takes a single read.
func newToken(like *schemas.Token, nowMs int64) (string, *schemas.Token) {
	token := tokenPrefix + strconv.FormatUint(like.GetUserId(), 36) + "_" + rand.Text()
	digest := sha256.Sum256([]byte(token))
	return token, &schemas.Token{
		Sha256: digest[:], UserId: like.GetUserId(), CreatedAtMs: nowMs,
		Name: like.GetName(), ExpiresAtMs: like.GetExpiresAtMs(),
		Session: like.GetSession(), OpenedBy: like.GetOpenedBy(),
	}
}

// TokenID names a token without giving it away.
func TokenID(token *schemas.Token) uint64 { return binary.BigEndian.Uint64(token.GetSha256()) >> 1 }

func expires(token *schemas.Token) bool { return token.GetExpiresAtMs() != 0 }

func hasExpired(token *schemas.Token) bool {
	return expires(token) && token.GetExpiresAtMs() <= time.Now().UnixMilli()
}

// Identify gives a token's user and record, or ErrNotFound, in one round trip.
func (c *Catalog) Identify(ctx context.Context, token string) (*schemas.User, *schemas.Token, error) {
	owner, _, _ := strings.Cut(strings.TrimPrefix(token, tokenPrefix), "_")
	userID, err := strconv.ParseUint(owner, 36, 63)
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

// Tokens gives those of a user's tokens that still work, oldest first.
func (c *Catalog) Tokens(ctx context.Context, userID uint64) ([]*schemas.Token, error) {
	found, err := c.account(ctx, userID)
	slices.SortStableFunc(found.tokens, func(x, y *schemas.Token) int { return cmp.Compare(x.GetCreatedAtMs(), y.GetCreatedAtMs()) })
	return slices.DeleteFunc(found.tokens, hasExpired), err
}

// AddToken gives a user one more token, which has no name and never expires. It gives ErrLimit past MaxTokens.
func (w *Writer) AddToken(ctx context.Context, userID uint64) (string, error) {
	token, _, err := w.Issue(ctx, &schemas.Token{UserId: userID})
	return token, err
}

// SignInLink gives an address under publicURL that signs a browser in as a user.
// The token is in the fragment, which reaches no server's log.
func (w *Writer) SignInLink(ctx context.Context, userID uint64, publicURL string) (string, error) {
	token, _, err := w.Issue(ctx, &schemas.Token{UserId: userID, Name: "Sign-in link", ExpiresAtMs: time.Now().Add(linkLife).UnixMilli()})
	if err != nil {
		return "", err
	}
	return strings.TrimSuffix(publicURL, "/") + "/#token=" + token, nil
}

// Issue gives a token with the user, name, expiry and kind of like. One that never expires gives ErrLimit past
// MaxTokens. Those that do are counted apart and displace the first to expire, so that signing in always works.
func (w *Writer) Issue(ctx context.Context, like *schemas.Token) (string, *schemas.Token, error) {
	found, err := w.catalog.account(ctx, like.GetUserId())
	if err != nil {
		return "", nil, err
	}
	return w.issue(ctx, like, found.tokens)
}

// issue is Issue for a user who holds the given tokens.
func (w *Writer) issue(
	ctx context.Context, like *schemas.Token, held []*schemas.Token,
) (string, *schemas.Token, error) {
	peers := slices.DeleteFunc(slices.Clone(held), func(t *schemas.Token) bool { return expires(t) != expires(like) })
	if !expires(like) && len(peers) >= MaxTokens {
		return "", nil, fmt.Errorf("%w: a user has at most %d tokens", ErrLimit, MaxTokens)
	}
	token, record := newToken(like, time.Now().UnixMilli())
	if err := w.putUserEvents(ctx, append(revocations(displaced(peers, like)), tokenEvent(record))...); err != nil {
		return "", nil, err
	}
	return token, record, nil
}

// displaced gives those of its peers that have expired, or must make room for a new token.
// A session never displaces the token that is opening it.
func displaced(peers []*schemas.Token, like *schemas.Token) []*schemas.Token {
	slices.SortStableFunc(peers, func(x, y *schemas.Token) int {
		return cmp.Compare(x.GetExpiresAtMs(), y.GetExpiresAtMs())
	})
	var ended []*schemas.Token
	for _, peer := range peers {
		full := len(peers)-len(ended) >= MaxTokens
		if hasExpired(peer) || full && !isDirectOpener(peer, like) {
			ended = append(ended, peer)
		}
	}
	return ended
}

// RevokeToken ends the user's token with a TokenID and the sessions that it opened, or gives ErrNotFound.
func (w *Writer) RevokeToken(ctx context.Context, userID, id uint64) error {
	found, err := w.catalog.account(ctx, userID)
	if err != nil {
		return err
	}
	token := tokenWithID(found.tokens, id)
	if token == nil {
		return ErrNotFound
	}
	sessions := sessionsOpenedBy([]*schemas.Token{token}, found.tokens)
	// The token goes last, so that after a failure it is still there to be revoked again.
	return w.revoke(ctx, userID, append(sessions, token))
}

// RevokeTokens ends all of a user's tokens, sessions and sign-in links.
func (w *Writer) RevokeTokens(ctx context.Context, userID uint64) error {
	found, err := w.catalog.account(ctx, userID)
	if err != nil {
		return err
	}
	return w.revoke(ctx, userID, found.tokens)
}

// revoke ends some of a user's tokens, and then any session that one of them opened meanwhile.
func (w *Writer) revoke(ctx context.Context, userID uint64, tokens []*schemas.Token) error {
	for len(tokens) > 0 {
		if err := w.putUserEvents(ctx, revocations(tokens)...); err != nil {
			return err
		}
		found, err := w.catalog.account(ctx, userID)
		if err != nil {
			return err
		}
		tokens = sessionsOpenedBy(tokens, found.tokens)
	}
	return nil
}

// tokenWithID gives nil if none of the tokens has the id.
func tokenWithID(tokens []*schemas.Token, id uint64) *schemas.Token {
	for _, token := range tokens {
		if TokenID(token) == id {
			return token
		}
	}
	return nil
}

func revocations(tokens []*schemas.Token) []*schemas.UserEvent {
	events := make([]*schemas.UserEvent, len(tokens))
	for i, token := range tokens {
		events[i] = tokenEvent(&schemas.Token{Sha256: token.GetSha256(), UserId: token.GetUserId(), Deleted: true})
	}
	return events
}

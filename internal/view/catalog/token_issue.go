package catalog

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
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

// AddToken returns a new token for a user, which has no name and never expires. It returns ErrLimit past MaxTokens.
func (w *Writer) AddToken(ctx context.Context, userID uint64) (string, error) {
	token, _, err := w.Issue(ctx, &schemas.Token{UserId: userID})
	return token, err
}

// SignInLink returns an address under publicURL that signs a browser in as a user.
// The token is in the fragment, which reaches no server's log.
func (w *Writer) SignInLink(ctx context.Context, userID uint64, publicURL string) (string, error) {
	template := &schemas.Token{UserId: userID, Name: "Sign-in link", ExpiresAtMs: time.Now().Add(linkLife).UnixMilli()}
	token, _, err := w.Issue(ctx, template)
	if err != nil {
		return "", err
	}
	return strings.TrimSuffix(publicURL, "/") + "/#token=" + token, nil
}

// Issue returns a new token and its record, with the user, name, expiry and kind of a template.
// A token that never expires is refused with ErrLimit past MaxTokens. Tokens that expire are counted separately, and
// a new one displaces the first to expire, so that signing in always works.
func (w *Writer) Issue(ctx context.Context, template *schemas.Token) (string, *schemas.Token, error) {
	found, err := w.catalog.account(ctx, template.GetUserId())
	if err != nil {
		return "", nil, err
	}
	return w.issue(ctx, template, found.tokens)
}

// issue is Issue for a user who holds the given tokens.
func (w *Writer) issue(
	ctx context.Context, template *schemas.Token, held []*schemas.Token,
) (string, *schemas.Token, error) {
	// The peers are the tokens that count towards the same limit as the new one.
	peers := slices.DeleteFunc(slices.Clone(held), func(token *schemas.Token) bool {
		return expires(token) != expires(template)
	})
	if !expires(template) && len(peers) >= MaxTokens {
		return "", nil, fmt.Errorf("%w: a user has at most %d tokens", ErrLimit, MaxTokens)
	}
	token, record := newToken(template, time.Now().UnixMilli())
	events := append(revocations(displaced(peers, template)), tokenEvent(record))
	if err := w.putUserEvents(ctx, events...); err != nil {
		return "", nil, err
	}
	return token, record, nil
}

// newToken returns a new token and its record, which takes its user, name, expiry and kind from a template.
// The token holds its user's id, so checking one takes a single read.
func newToken(template *schemas.Token, nowMs int64) (string, *schemas.Token) {
	token := tokenPrefix + strconv.FormatUint(template.GetUserId(), idBase) + "_" + rand.Text()
	digest := sha256.Sum256([]byte(token))
	return token, &schemas.Token{
		Sha256:      digest[:],
		UserId:      template.GetUserId(),
		CreatedAtMs: nowMs,
		Name:        template.GetName(),
		ExpiresAtMs: template.GetExpiresAtMs(),
		Session:     template.GetSession(),
		OpenedBy:    template.GetOpenedBy(),
	}
}

// displaced returns the peers that have expired, or must make room for a new token.
// A session never displaces the token that is opening it.
func displaced(peers []*schemas.Token, template *schemas.Token) []*schemas.Token {
	slices.SortStableFunc(peers, func(x, y *schemas.Token) int {
		return cmp.Compare(x.GetExpiresAtMs(), y.GetExpiresAtMs())
	})
	var ended []*schemas.Token
	for _, peer := range peers {
		full := len(peers)-len(ended) >= MaxTokens
		if hasExpired(peer) || full && !isDirectOpener(peer, template) {
			ended = append(ended, peer)
		}
	}
	return ended
}

package catalog

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pricetide/pricetide/schemas"
)

// OpenSession returns the token of a new session. The opener is the token that the user signs in with.
// The session ends when its life is over or the opener is revoked, but not when the opener merely expires.
// The error is ErrNotFound if the opener has been revoked.
func (w *Writer) OpenSession(ctx context.Context, opener *schemas.Token, life time.Duration) (string, error) {
	before, err := w.catalog.account(ctx, opener.GetUserId())
	if err != nil {
		return "", err
	}
	template := &schemas.Token{
		UserId:      opener.GetUserId(),
		Name:        "Browser",
		Session:     true,
		ExpiresAtMs: time.Now().Add(life).UnixMilli(),
		OpenedBy:    openerChain(opener, before.tokens),
	}
	token, session, err := w.issue(ctx, template, before.tokens)
	if err != nil {
		return "", err
	}

	// A revocation looks for sessions after it has written, and this looks for the opener after it has written.
	// So when the two run at once, at least one of them sees the other.
	after, err := w.catalog.account(ctx, opener.GetUserId())
	if err != nil {
		return "", err
	}
	if tokenWithID(after.tokens, TokenID(opener)) == nil {
		return "", errors.Join(ErrNotFound, w.putUserEvents(ctx, revocations([]*schemas.Token{session})...))
	}
	return token, nil
}

// openerChain returns the id of opener, followed by the ids of the held tokens that opened it in turn.
// It leaves out tokens that are gone, so that renewing a session for years does not make its record grow.
func openerChain(opener *schemas.Token, held []*schemas.Token) []uint64 {
	ids := []uint64{TokenID(opener)}
	for _, token := range held {
		if mayHaveOpened(token, opener) {
			ids = append(ids, TokenID(token))
		}
	}
	return ids
}

// sessionsOpenedBy returns the held sessions that any of the openers opened, directly or through other sessions.
func sessionsOpenedBy(openers, held []*schemas.Token) []*schemas.Token {
	var sessions []*schemas.Token
	for _, session := range held {
		if slices.ContainsFunc(openers, func(opener *schemas.Token) bool { return mayHaveOpened(opener, session) }) {
			sessions = append(sessions, session)
		}
	}
	return sessions
}

// mayHaveOpened reports whether a session must end when a token is revoked.
// A stored session that names no opener may have come from any token that existed at the time.
func mayHaveOpened(token, session *schemas.Token) bool {
	switch {
	case !session.GetSession(), TokenID(token) == TokenID(session):
		return false
	case len(session.GetOpenedBy()) == 0:
		return token.GetCreatedAtMs() <= session.GetCreatedAtMs()
	default:
		return slices.Contains(session.GetOpenedBy(), TokenID(token))
	}
}

func isDirectOpener(token, session *schemas.Token) bool {
	return slices.Index(session.GetOpenedBy(), TokenID(token)) == 0
}

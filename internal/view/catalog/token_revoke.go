package catalog

import (
	"context"

	"github.com/pricetide/pricetide/schemas"
)

// RevokeToken ends the user's token that has a TokenID, and the sessions that it opened. It may return ErrNotFound.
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

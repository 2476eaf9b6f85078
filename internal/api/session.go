package api

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/pricetide/pricetide/internal/view/catalog"
)

type signIn struct {
	Token string `json:"token" maxLength:"200" doc:"From a sign-in link, or any other token."`
}

type signInRequest struct {
	Body signIn

	request *http.Request
}

// Resolve implements huma.Resolver. It keeps the HTTP request, whose headers signIn needs.
func (in *signInRequest) Resolve(request huma.Context) []error {
	in.request, _ = humago.Unwrap(request)
	return nil
}

type signedIn struct {
	Cookie http.Cookie `header:"Set-Cookie"`
	Body   User
}

type signedOut struct {
	Cookie http.Cookie `header:"Set-Cookie"`
}

func (s *server) registerSession() {
	register(s, s.signIn,
		newOperation("POST /v1/session", "sign-in", "Trade a token for a session cookie").
			withStatus(http.StatusCreated).forAnyone())
	register(s, s.signOut,
		newOperation("DELETE /v1/session", "sign-out", "End the session of the cookie").
			withStatus(http.StatusNoContent))
}

func (s *server) signIn(ctx context.Context, _ caller, in *signInRequest) (*signedIn, error) {
	// Otherwise another site could sign a visitor in to an account of its choosing.
	if err := s.cookies.checkOrigin(in.request); err != nil {
		return nil, err
	}
	who, err := s.identify(ctx, in.Body.Token)
	if err != nil {
		return nil, err
	}
	token, err := s.writer.OpenSession(ctx, who.token, sessionLife)
	if errors.Is(err, catalog.ErrNotFound) {
		return nil, unknownToken()
	}
	if err != nil {
		return nil, brokerOrRedis.failed(err)
	}
	overHTTPS := in.request.Header.Get("X-Forwarded-Proto") == "https"
	return &signedIn{Cookie: s.cookies.cookie(token, sessionLife, overHTTPS), Body: userOf(who.User)}, nil
}

// signOut deletes the cookie, and revokes the caller's token only if it is a session's.
func (s *server) signOut(ctx context.Context, who caller, _ *struct{}) (*signedOut, error) {
	if who.token.GetSession() {
		err := s.writer.RevokeToken(ctx, who.GetId(), catalog.TokenID(who.token))
		if err != nil && !errors.Is(err, catalog.ErrNotFound) {
			return nil, brokerOrRedis.failed(err)
		}
	}
	return &signedOut{Cookie: s.cookies.cookie("", -time.Second, false)}, nil
}

package api

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/pricetide/pricetide/internal/view/catalog"
)

const (
	sessionCookie = "pricetide_session"
	sessionLife   = 30 * oneDay
)

// browsers is what cookie sessions need to know of the address at which users reach the API.
type browsers struct {
	origins *http.CrossOriginProtection
	https   bool
}

func browsersAt(publicURL string) browsers {
	b := browsers{origins: http.NewCrossOriginProtection()}
	if address, err := url.Parse(publicURL); err == nil && address.Host != "" {
		b.https = address.Scheme == "https"
		_ = b.origins.AddTrustedOrigin(address.Scheme + "://" + address.Host) // Fails only if there is no scheme.
	}
	return b
}

// refuseOtherSites keeps another site's page from changing anything with a visitor's cookie.
func (b browsers) refuseOtherSites(r *http.Request) error {
	if b.origins.Check(r) != nil {
		return problem(http.StatusForbidden, "a session works only from pricetide's own page: send a token in the Authorization header, or set public_url to the page's address")
	}
	return nil
}

// cookie with a negative life removes the session's.
func (b browsers) cookie(token string, life time.Duration, overHTTPS bool) http.Cookie {
	return http.Cookie{ //nolint:gosec // Browsers drop a Secure cookie that comes over plain HTTP.
		Name: sessionCookie, Value: token, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteStrictMode, Secure: b.https || overHTTPS,
	}
}

type signIn struct {
	Token string `json:"token" maxLength:"200" doc:"From a sign-in link, or any other token."`
}

type signInRequest struct {
	Body signIn

	request *http.Request
}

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

func (s *server) routeSession() {
	route(s, describe("POST /v1/session", "sign-in", "Trade a token for a session cookie").answering(http.StatusCreated).forAnyone(), s.signIn)
	route(s, describe("DELETE /v1/session", "sign-out", "End the session of the cookie").answering(http.StatusNoContent), s.signOut)
}

func (s *server) signIn(ctx context.Context, _ caller, in *signInRequest) (*signedIn, error) {
	// Else another site could sign a visitor in to an account of its choosing.
	if err := s.browsers.refuseOtherSites(in.request); err != nil {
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
	return &signedIn{Cookie: s.browsers.cookie(token, sessionLife, overHTTPS), Body: userOf(who.User)}, nil
}

// signOut leaves a token that is not a session's alone.
func (s *server) signOut(ctx context.Context, who caller, _ *struct{}) (*signedOut, error) {
	if who.token.GetSession() {
		if err := s.writer.RevokeToken(ctx, who.GetId(), catalog.TokenID(who.token)); err != nil && !errors.Is(err, catalog.ErrNotFound) {
			return nil, brokerOrRedis.failed(err)
		}
	}
	return &signedOut{Cookie: s.browsers.cookie("", -time.Second, false)}, nil
}

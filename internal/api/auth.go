package api

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/schemas"
)

// caller is the owner of a request's token.
type caller struct {
	*schemas.User
	token *schemas.Token
}

// callerKey carries the caller from admit to route, across the library.
type callerKey struct{}

func callerOf(ctx context.Context) caller { return ctx.Value(callerKey{}).(caller) }

// admit checks the token before any of the body is read.
func (s *server) admit(op operation) func(huma.Context, func(huma.Context)) {
	return func(request huma.Context, next func(huma.Context)) {
		r, w := humago.Unwrap(request)
		ctx, cancel := context.WithTimeout(r.Context(), cmp.Or(op.timeout, requestTimeout))
		defer cancel()
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")

		who, err := s.authorize(ctx, op, r)
		if err != nil {
			if refusal, ok := errors.AsType[huma.HeadersError](err); ok {
				maps.Copy(w.Header(), refusal.GetHeaders())
			}
			writeProblem(w, s.explain(ctx, err))
			return
		}
		// Every body is JSON, whatever it is labelled: `curl -d` calls it a form.
		r.Header.Del("Content-Type")
		next(huma.WithContext(request, context.WithValue(ctx, callerKey{}, who)))
	}
}

func (s *server) authorize(ctx context.Context, op operation, r *http.Request) (caller, error) {
	if op.anonymous {
		return caller{}, nil
	}
	token, err := s.tokenOf(r)
	if err != nil {
		return caller{}, err
	}
	who, err := s.identify(ctx, token)
	if err == nil && op.adminOnly && !who.GetAdmin() {
		err = problem(http.StatusForbidden, "this needs an admin's token: get one with `pricetide user add NAME --admin`")
	}
	return who, err
}

// tokenOf prefers the header, which no browser adds by itself, to the cookie.
func (s *server) tokenOf(r *http.Request) (string, error) {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return token, nil
	}
	if cookie, err := r.Cookie(sessionCookie); err == nil {
		return cookie.Value, s.browsers.refuseOtherSites(r)
	}
	return "", problem(http.StatusUnauthorized, "no token: send the header `Authorization: Bearer TOKEN`, with a token from `pricetide user add NAME`")
}

// identify gives a token's owner, and counts the request against their limit.
func (s *server) identify(ctx context.Context, secret string) (caller, error) {
	user, token, err := s.catalog.Identify(ctx, strings.TrimSpace(secret))
	if errors.Is(err, catalog.ErrNotFound) {
		return caller{}, unknownToken()
	}
	if err != nil || user.GetAdmin() {
		return caller{user, token}, redisServer.failed(err)
	}
	return caller{user, token}, s.countRequest(user.GetId())
}

func unknownToken() error {
	return problem(http.StatusUnauthorized, "the token is not known, or has expired or been revoked: "+
		"get a new one with `pricetide user token NAME`, or a sign-in link with `pricetide user link NAME`")
}

// OnBehalf is the query of every operation on a user's things.
type OnBehalf struct {
	UserID string `query:"user_id" doc:"The user whom an admin acts for."`
}

// owner gives the user whose things a request is about: the caller, unless an admin names another.
func (s *server) owner(ctx context.Context, who caller, query OnBehalf) (*schemas.User, error) {
	return s.namedUser(ctx, who, "query.user_id", numeral(query.UserID))
}

// creator is owner for a request whose body may name the user too.
func (s *server) creator(ctx context.Context, who caller, query OnBehalf, inBody numeral) (*schemas.User, error) {
	if inBody == "" {
		return s.owner(ctx, who, query)
	}
	if query.UserID != "" && query.UserID != string(inBody) {
		return nil, invalid("body.user_id", "the query names another user: give user_id once")
	}
	return s.namedUser(ctx, who, "body.user_id", inBody)
}

func (s *server) namedUser(ctx context.Context, who caller, location string, named numeral) (*schemas.User, error) {
	if named == "" {
		return who.User, nil
	}
	id, err := named.id(location)
	switch {
	case err != nil:
		return nil, err
	case id == who.GetId():
		return who.User, nil
	case !who.GetAdmin():
		return nil, problem(http.StatusForbidden, "only an admin may act for another user: leave out user_id")
	}
	user, err := s.catalog.User(ctx, id)
	if errors.Is(err, catalog.ErrNotFound) {
		return nil, problem(http.StatusNotFound, "user_id: there is no user with the id %d", id)
	}
	return user, redisServer.failed(err)
}

// Owned names one of a user's things.
type Owned struct {
	OnBehalf
	ID string `path:"id"`
}

// resolve gives the thing's owner and id. What is not an id names nothing.
func (s *server) resolve(ctx context.Context, who caller, thing string, in Owned) (*schemas.User, uint64, error) {
	id, err := ident.Parse(in.ID)
	if err != nil {
		return nil, 0, notFound(thing, in.ID)
	}
	user, err := s.owner(ctx, who, in.OnBehalf)
	return user, id, err
}

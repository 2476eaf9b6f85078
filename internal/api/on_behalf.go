package api

import (
	"context"
	"errors"
	"net/http"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/schemas"
)

// OnBehalf is embedded in every request about a user's data. It lets an admin act for another user.
type OnBehalf struct {
	UserID string `query:"user_id" doc:"The user whom an admin acts for."`
}

// userFor returns the user whose data a request is about: the caller, unless an admin names another.
func (s *server) userFor(ctx context.Context, who caller, query OnBehalf) (*schemas.User, error) {
	return s.userByID(ctx, who, "query.user_id", numberText(query.UserID))
}

// userForBody is like userFor, for a request whose body may name the user too.
func (s *server) userForBody(
	ctx context.Context, who caller, query OnBehalf, inBody numberText,
) (*schemas.User, error) {
	if inBody == "" {
		return s.userFor(ctx, who, query)
	}
	if query.UserID != "" && query.UserID != string(inBody) {
		return nil, invalid("body.user_id", "the query names another user: give user_id once")
	}
	return s.userByID(ctx, who, "body.user_id", inBody)
}

// userByID returns the user that a request names at a location, if the caller may act for them.
// If the id is empty, that is the caller.
func (s *server) userByID(ctx context.Context, who caller, location string, userID numberText) (*schemas.User, error) {
	if userID == "" {
		return who.User, nil
	}
	id, err := userID.id(location)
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

// Resource is embedded in a request about one of a user's tokens, channels, watches or items.
type Resource struct {
	OnBehalf
	ID string `path:"id"`
}

// ownerAndID returns the user that a request acts for, and the id in its path.
// A malformed id is reported as not found, with noun naming the kind of resource.
func (s *server) ownerAndID(ctx context.Context, who caller, noun string, in Resource) (*schemas.User, uint64, error) {
	id, err := ident.Parse(in.ID)
	if err != nil {
		return nil, 0, notFound(noun, in.ID)
	}
	user, err := s.userFor(ctx, who, in.OnBehalf)
	return user, id, err
}

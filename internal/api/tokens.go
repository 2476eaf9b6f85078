package api

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/schemas"
)

// Token describes an API token, a session or a sign-in link. The secret is not in it, since only its hash is kept.
type Token struct {
	TokenID   string     `json:"token_id"`
	Name      string     `json:"name"`
	Session   bool       `json:"session" doc:"It stands for a browser that has signed in."`
	Current   bool       `json:"current" doc:"This request came with it."`
	CreatedAt *time.Time `json:"created_at"`
	ExpiresAt *time.Time `json:"expires_at" doc:"Null means never."`
}

type createdToken struct {
	Token
	Secret string `json:"token" doc:"Shown only this once."`
}

type tokenList struct {
	Tokens []Token `json:"tokens" nullable:"false"`
	Page
}

type newToken struct {
	Name string `json:"name,omitempty" maxLength:"64" doc:"What the token is for."`
}

type createTokenRequest struct {
	OnBehalf
	Body *newToken
}

func (s *server) registerTokens() {
	register(s, s.createToken,
		newOperation("POST /v1/tokens", "create-token", "Make a token").withStatus(http.StatusCreated))
	register(s, s.listTokens,
		newOperation("GET /v1/tokens", "list-tokens", "List your tokens, sessions and sign-in links, oldest first"))
	register(s, s.revokeToken,
		newOperation("DELETE /v1/tokens/{id}", "revoke-token", "Revoke a token, and end the sessions that it opened"))
}

func (s *server) createToken(ctx context.Context, who caller, in *createTokenRequest) (*reply[createdToken], error) {
	user, err := s.userFor(ctx, who, in.OnBehalf)
	if err != nil {
		return nil, err
	}
	template := &schemas.Token{UserId: user.GetId()}
	if in.Body != nil {
		template.Name = in.Body.Name
	}
	secret, token, err := s.writer.Issue(ctx, template)
	switch {
	case errors.Is(err, catalog.ErrLimit):
		const format = "a user has at most %d tokens: revoke one first"
		return nil, problem(http.StatusUnprocessableEntity, format, catalog.MaxTokens)
	case err != nil:
		return nil, brokerOrRedis.failed(err)
	}
	return &reply[createdToken]{createdToken{Token: who.showToken(token), Secret: secret}}, nil
}

func (s *server) listTokens(ctx context.Context, who caller, in *OnBehalf) (*reply[tokenList], error) {
	user, err := s.userFor(ctx, who, *in)
	if err != nil {
		return nil, err
	}
	tokens, err := s.catalog.Tokens(ctx, user.GetId())
	return &reply[tokenList]{tokenList{Tokens: mapSlice(tokens, who.showToken)}}, redisServer.failed(err)
}

func (s *server) revokeToken(ctx context.Context, who caller, in *Resource) (*noContent, error) {
	user, id, err := s.ownerAndID(ctx, who, "token", *in)
	if err != nil {
		return nil, err
	}
	err = s.writer.RevokeToken(ctx, user.GetId(), id)
	if errors.Is(err, catalog.ErrNotFound) {
		return nil, notFound("token", in.ID)
	}
	return &noContent{}, brokerOrRedis.failed(err)
}

func (who caller) showToken(token *schemas.Token) Token {
	id := catalog.TokenID(token)
	return Token{
		TokenID:   ident.Format(id),
		Name:      token.GetName(),
		Session:   token.GetSession(),
		Current:   id == catalog.TokenID(who.token),
		CreatedAt: timeOf(token.GetCreatedAtMs()),
		ExpiresAt: timeOf(token.GetExpiresAtMs()),
	}
}

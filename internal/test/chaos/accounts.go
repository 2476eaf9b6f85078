package chaos

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"

	"github.com/pricetide/pricetide/internal/app/connect"
	"github.com/pricetide/pricetide/internal/view/catalog"
)

const userCount = 12

// readsEmail reports whether a user's one channel is email. The others have a webhook.
func readsEmail(owner int) bool { return owner%4 == 1 }

// admin gives the user who may push readings and add users.
func (w *world) admin() user { return w.users[0] }

func (w *world) addUsers(ctx context.Context, s *stack) error {
	p, disconnect, err := connect.Pipeline(ctx, s.config, connect.Process{})
	if err != nil {
		return err
	}
	defer disconnect()
	for i := range userCount {
		_, token, err := catalog.NewWriter(p).AddUser(ctx, fmt.Sprint("user-", i), i == 0)
		if err != nil {
			return err
		}
		u := user{token: token, apis: s.workers.apis}
		channel := object{"type": "webhook", "url": w.webhook.URL + fmt.Sprintf(webhookPath, i)}
		if readsEmail(i) {
			channel = object{"type": "email", "address": fmt.Sprintf(emailAddress, i)}
		}
		// A request that is repeated could add the channel twice, so the API must be up first.
		if err := u.callUntilOK(ctx, http.MethodGet, "/v1/watches", nil, nil); err != nil {
			return err
		}
		if err := u.callUntilOK(ctx, http.MethodPost, "/v1/channels", channel, nil); err != nil {
			return err
		}
		w.users = append(w.users, u)
	}
	return nil
}

// token is the answer to a request for a token or a user.
type token struct {
	ID     string `json:"token_id"`
	Secret string `json:"token"`
}

// issueToken gives a token to revoke later. Its owner is a new user, since the tokens of each user are limited.
func (w *world) issueToken(ctx context.Context) (revocable, error) {
	owner, err := w.addAccount(ctx)
	if err != nil {
		return revocable{}, err
	}
	issued := revocable{owner: owner}
	err = owner.callUntilOK(ctx, http.MethodPost, "/v1/tokens", object{}, &issued.token)
	return issued, err
}

// revocable is a token and the user who can revoke it.
type revocable struct {
	token
	owner user
}

// changeAccounts revokes a token and adds a user.
func (w *world) changeAccounts(ctx context.Context, old revocable) error {
	err := retryUntilOK(ctx, func() error {
		err := old.owner.call(ctx, http.MethodDelete, "/v1/tokens/"+old.ID, nil, nil)
		if hasStatus(err, http.StatusNotFound) {
			return nil // The answer to an earlier try was lost.
		}
		return err
	})
	if err != nil {
		return err
	}
	w.updateTruth(func(t *truth) { t.revoked = append(t.revoked, old.Secret) })
	_, err = w.addAccount(ctx)
	return err
}

// addAccount adds a user who watches nothing.
func (w *world) addAccount(ctx context.Context) (user, error) {
	var created token
	err := retryUntilOK(ctx, func() error {
		name := "late-" + strings.ToLower(rand.Text()) // A try that failed may have taken its name.
		return w.admin().call(ctx, http.MethodPost, "/v1/users", object{"name": name}, &created)
	})
	if err != nil {
		return user{}, err
	}
	w.updateTruth(func(t *truth) { t.accounts = append(t.accounts, created.Secret) })
	return user{token: created.Secret, apis: w.admin().apis}, nil
}

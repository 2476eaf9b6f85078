package broker

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/xdg-go/scram"
)

const (
	saslMechanism = "SCRAM-SHA-256"
	// scramIterations is the fewest that clients accept. The password is random, so more would add nothing.
	scramIterations = 4096
)

// newLogins returns the server's side of SCRAM for one user, or nil if there is no password.
func newLogins(username, password string) (*scram.Server, error) {
	if password == "" {
		return nil, nil
	}
	client, err := scram.SHA256.NewClient(username, password, "")
	if err != nil {
		return nil, err
	}
	stored, err := client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: rand.Text(), Iters: scramIterations})
	if err != nil {
		return nil, err
	}
	return scram.SHA256.NewServer(func(name string) (scram.StoredCredentials, error) {
		if name != username {
			return scram.StoredCredentials{}, errors.New("unknown user")
		}
		return stored, nil
	})
}

func isLoginRequest(key kmsg.Key) bool {
	return key == kmsg.ApiVersions || key == kmsg.SASLHandshake || key == kmsg.SASLAuthenticate
}

func (c *connection) saslHandshake(
	_ context.Context, req *kmsg.SASLHandshakeRequest, resp *kmsg.SASLHandshakeResponse,
) {
	resp.SupportedMechanisms = []string{saslMechanism}
	if c.logins == nil || req.Mechanism != saslMechanism {
		resp.ErrorCode = kerr.UnsupportedSaslMechanism.Code
		return
	}
	c.login = c.logins.NewConversation()
}

func (c *connection) saslAuthenticate(
	_ context.Context, req *kmsg.SASLAuthenticateRequest, resp *kmsg.SASLAuthenticateResponse,
) {
	if c.login == nil {
		resp.ErrorCode = kerr.IllegalSaslState.Code
		return
	}
	challenge, err := c.login.Step(string(req.SASLAuthBytes))
	if err != nil {
		c.login = nil
		resp.ErrorCode = kerr.SaslAuthenticationFailed.Code
		resp.ErrorMessage = new("wrong user name or password")
		return
	}
	resp.SASLAuthBytes = []byte(challenge)
	c.isLoggedIn = c.isLoggedIn || c.login.Valid()
}

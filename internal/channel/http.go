package channel

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/pricetide/pricetide/internal/base/netguard"
	"github.com/pricetide/pricetide/internal/base/retryafter"
	"github.com/pricetide/pricetide/schemas"
)

const (
	maxURLBytes = 2048
	// maxReplyBytes of a reply are read, which also lets its connection be used again.
	maxReplyBytes = 16 << 10
	// overloadPause is the wait for a receiver that is overloaded but names no time.
	overloadPause = 10 * time.Second
)

// receiver is the far end of a channel that speaks HTTP.
type receiver struct {
	// name stands for it in causes.
	name         string
	client       *http.Client
	allowPrivate bool
}

// usersReceiver is at an address that a user gave, so it is behind the guard.
func usersReceiver(name string, allowPrivate bool) receiver {
	return receiver{name: name, client: newClient(netguard.Transport(allowPrivate)), allowPrivate: allowPrivate}
}

// operatorsReceiver is at an address from the config.
func operatorsReceiver(name string) receiver {
	return receiver{name: name, client: newClient(http.DefaultTransport), allowPrivate: true}
}

func newClient(transport http.RoundTripper) *http.Client {
	return &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

func (r receiver) checkURL(address string) error {
	if len(address) > maxURLBytes {
		return fmt.Errorf("the URL of %s has at most %d bytes", r.name, maxURLBytes)
	}
	return netguard.CheckURL(address, r.allowPrivate)
}

// answer is a receiver's reply. Its body is never quoted, as it may repeat an address.
type answer struct {
	from   string
	status int
	header http.Header
	body   []byte
	at     time.Time
}

func (r receiver) postJSON(ctx context.Context, url string, header http.Header, body []byte, judge func(answer) Result) Result {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return failed("the URL of " + r.name + " is unusable")
	}
	request.Header = header
	header.Set("Content-Type", "application/json")
	header.Set("User-Agent", "pricetide")
	return r.exchange(ctx, func() (*http.Response, error) { return r.client.Do(request) }, judge)
}

// exchange makes a request, and leaves to judge only a reply that is no success.
func (r receiver) exchange(ctx context.Context, do func() (*http.Response, error), judge func(answer) Result) Result {
	reply, err := do()
	switch {
	case errors.Is(err, netguard.ErrPrivate):
		return failed(r.name + " is at a private address: use a public one, or set fetch.allow_private")
	case err != nil:
		return retry(networkCause(ctx, r.name, err))
	}
	defer reply.Body.Close()
	if reply.StatusCode/100 == 2 {
		_, _ = io.CopyN(io.Discard, reply.Body, maxReplyBytes)
		return sent()
	}
	body, _ := io.ReadAll(io.LimitReader(reply.Body, maxReplyBytes)) // The status is enough to go on.
	return judge(answer{from: r.name, status: reply.StatusCode, header: reply.Header, body: body, at: time.Now()})
}

func (a answer) cause() string { return fmt.Sprintf("%s answered %d", a.from, a.status) }

// later asks for another attempt, no sooner than the receiver wants it.
func (a answer) later() Result {
	result := retry(a.cause())
	switch {
	case a.status/100 == 3:
		result.Cause += ", and redirects are not followed: give the final URL"
	case a.status == http.StatusTooManyRequests, a.status == http.StatusBadGateway, a.status == http.StatusGatewayTimeout:
		result.RetryAt = a.at.Add(overloadPause)
	}
	if wait, named := retryafter.Wait(a.header, a.at); named {
		result.RetryAt = a.at.Add(wait)
	}
	return result
}

// refusesMessage reports whether the same request could never succeed.
func (a answer) refusesMessage() bool {
	return a.status == http.StatusBadRequest || a.status == http.StatusRequestEntityTooLarge
}

func (a answer) refusesLogin() bool {
	return a.status == http.StatusUnauthorized || a.status == http.StatusForbidden
}

func addressGone(cause string) Result {
	return Result{Result: schemas.Result_RESULT_FAILED, Cause: cause, Gone: true}
}

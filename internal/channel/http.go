package channel

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/netguard"
	"github.com/pricetide/pricetide/internal/base/retryafter"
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
	// name is what a Result's Cause calls the receiver, such as "the webhook".
	name         string
	client       *http.Client
	allowPrivate bool
}

// userReceiver is at an address that a user gave, so private addresses are refused unless allowPrivate is set.
func userReceiver(name string, allowPrivate bool) receiver {
	return receiver{name: name, client: newClient(netguard.Transport(allowPrivate)), allowPrivate: allowPrivate}
}

// operatorReceiver is at an address from the config, which is trusted.
func operatorReceiver(name string) receiver {
	return receiver{name: name, client: newClient(http.DefaultTransport), allowPrivate: true}
}

func newClient(transport http.RoundTripper) *http.Client {
	return &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func (r receiver) checkURL(address string) error {
	if len(address) > maxURLBytes {
		return fmt.Errorf("the URL of %s has at most %d bytes", r.name, maxURLBytes)
	}
	return netguard.CheckURL(address, r.allowPrivate)
}

// response is what a receiver replied. Its body is never quoted in a Cause, as it may repeat an address.
type response struct {
	from   string
	status int
	header http.Header
	body   []byte
	at     time.Time
}

// resultFunc decides the Result of a response that is not a success.
type resultFunc func(response) Result

func (r receiver) postJSON(
	ctx context.Context, url string, header http.Header, body []byte, resultOf resultFunc,
) Result {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return failed("the URL of " + r.name + " is unusable")
	}
	request.Header = header
	header.Set("Content-Type", "application/json")
	header.Set("User-Agent", "pricetide")
	return r.exchange(ctx, func() (*http.Response, error) { return r.client.Do(request) }, resultOf)
}

// exchange makes a request. A 2xx status counts as sent, and resultOf decides about any other.
func (r receiver) exchange(ctx context.Context, do func() (*http.Response, error), resultOf resultFunc) Result {
	reply, err := do()
	switch {
	case errors.Is(err, netguard.ErrPrivate):
		return failed(r.name + " is at a private address: use a public one, or set fetch.allow_private")
	case err != nil:
		return retryLater(networkCause(ctx, r.name, err))
	}
	defer reply.Body.Close()
	if http.StatusOK <= reply.StatusCode && reply.StatusCode < http.StatusMultipleChoices {
		_, _ = io.CopyN(io.Discard, reply.Body, maxReplyBytes)
		return sent()
	}
	body, _ := io.ReadAll(io.LimitReader(reply.Body, maxReplyBytes)) // The status is enough to go on.
	return resultOf(response{from: r.name, status: reply.StatusCode, header: reply.Header, body: body, at: time.Now()})
}

func (r response) cause() string { return fmt.Sprintf("%s answered %d", r.from, r.status) }

// retryResult asks for another attempt, no sooner than the receiver wants it.
func (r response) retryResult() Result {
	result := retryLater(r.cause())
	switch {
	case http.StatusMultipleChoices <= r.status && r.status < http.StatusBadRequest:
		result.Cause += ", and redirects are not followed: give the final URL"
	case r.isOverloaded():
		result.RetryAt = r.at.Add(overloadPause)
	}
	if wait, named := retryafter.Wait(r.header, r.at); named {
		result.RetryAt = r.at.Add(wait)
	}
	return result
}

func (r response) isOverloaded() bool {
	overloads := []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusGatewayTimeout}
	return slices.Contains(overloads, r.status)
}

// refusesMessage reports whether the same request could never succeed.
func (r response) refusesMessage() bool {
	return r.status == http.StatusBadRequest || r.status == http.StatusRequestEntityTooLarge
}

func (r response) refusesLogin() bool {
	return r.status == http.StatusUnauthorized || r.status == http.StatusForbidden
}

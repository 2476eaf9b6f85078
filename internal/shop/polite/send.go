package polite

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"
)

// openResponse is a response whose body has yet to be read.
type openResponse struct {
	*http.Response
	requestedAt time.Time
	release     func()
	timer       *time.Timer // Ends the request when it fires.
	deadline    time.Time   // When the timer was first set to fire.
}

// drain reads a short unwanted body, which lets its connection be used again.
func (a *openResponse) drain() {
	const maxBytes = 16 << 10
	_, _ = io.CopyN(io.Discard, a.Body, maxBytes)
}

func (a *openResponse) close() {
	_ = a.Body.Close()
	a.release()
}

// send makes the one request that a permit admits, and records what the status says about the store.
func (c *Client) send(ctx context.Context, hop Hop, permit permit) (*openResponse, error) {
	timeout := fmt.Errorf("the store took over %s to answer: %w", c.timeout, context.DeadlineExceeded)
	ctx, cancel := context.WithCancelCause(ctx)
	deadline := time.Now().Add(c.timeout)
	timer := time.AfterFunc(c.timeout, func() { cancel(timeout) })
	release := func() {
		timer.Stop()
		cancel(nil)
	}
	hook := &sendHook{limiter: c.limiter, permit: permit}
	traced := hook.attach(ctx)
	request, err := http.NewRequestWithContext(traced, hop.Method, hop.URL.String(), bytes.NewReader(hop.Body))
	if err != nil {
		release()
		return nil, err
	}
	request.Header = hop.Header.Clone()
	request.Header.Set("User-Agent", c.userAgent)

	response, err := c.transport.RoundTrip(request) //nolint:bodyclose // The answer owns the body.
	if err != nil {
		release()
		if hook.err != nil {
			return nil, hook.err
		}
		return nil, fmt.Errorf("requesting from %s: %w", hop.URL.Host, err)
	}
	answer := &openResponse{
		Response:    response,
		requestedAt: hook.sentAt,
		release:     release,
		timer:       timer,
		deadline:    deadline,
	}
	if err := c.limiter.recordOutcome(ctx, hook.permit, response); err != nil {
		answer.close()
		return nil, err
	}
	if hop.Method != http.MethodHead && !isRedirect(response) {
		c.decode(ctx, response)
	}
	return answer, nil
}

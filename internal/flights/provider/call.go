package provider

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/pricetide/pricetide/internal/base/retryafter"
	"github.com/pricetide/pricetide/internal/config"
)

const (
	maxReplyBytes = 32 << 20
	// maxPages bounds one search. Pages come cheapest first.
	maxPages = 5
)

// trouble is what a failed request says about its key.
type trouble string

const (
	badQuery   trouble = "" // Nothing: other queries may work.
	down       trouble = "down"
	throttled  trouble = "throttled"
	badKey     trouble = "bad_key"
	quotaSpent trouble = "quota_spent"
)

func (t trouble) needsOperator() bool { return t == badKey || t == quotaSpent }

// requestError is a request that gave no fares. Its text may hold the key.
type requestError struct {
	trouble trouble
	text    string
	// status is that of an error reply, which is not charged for.
	status int
	// wait is what the provider asks for, if anything.
	wait time.Duration
}

func (e *requestError) Error() string { return e.text }

// call is the requests of one search, all with one key.
type call struct {
	client *http.Client
	key    config.Secret
	// pace waits for the rate limit. The first request already has its turn.
	pace     func(context.Context) error
	requests int
}

// request is a GET, or with a body a POST of JSON.
type request struct {
	base, path string
	query      url.Values
	header     http.Header
	body       []byte
	// explain refines an error reply in the provider's own terms.
	explain func(problem *requestError, header http.Header, body []byte)
}

// do sends a request and decodes a successful reply into the value that reply points to.
func (c *call) do(ctx context.Context, r request, reply any) error {
	if c.requests > 0 {
		if err := c.pace(ctx); err != nil {
			return err
		}
	}
	c.requests++
	response, err := c.send(ctx, r)
	if err != nil {
		// The wrapper quotes the address, which may hold the key.
		return &requestError{trouble: down, text: "no answer: " + cmp.Or(errors.Unwrap(err), err).Error()}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	switch {
	case err != nil:
		return &requestError{trouble: down, text: "the reply broke off: " + err.Error()}
	case len(body) > maxReplyBytes:
		return &requestError{text: fmt.Sprintf("the reply is larger than %d MiB", maxReplyBytes>>20)}
	case response.StatusCode >= http.StatusMultipleChoices:
		problem := &requestError{trouble: troubleOf(response.StatusCode), status: response.StatusCode}
		problem.wait, _ = retryafter.Wait(response.Header, time.Now())
		r.explain(problem, response.Header, body)
		problem.text = fmt.Sprintf("HTTP %d: %s", problem.status, cmp.Or(problem.text, http.StatusText(problem.status)))
		return problem
	}
	if err := json.Unmarshal(body, reply); err != nil {
		return &requestError{trouble: down, text: "the reply is not the JSON that was expected: " + err.Error()}
	}
	return nil
}

func (c *call) send(ctx context.Context, r request) (*http.Response, error) {
	method := http.MethodGet
	if r.body != nil {
		method = http.MethodPost
	}
	out, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(r.base, "/")+r.path+"?"+r.query.Encode(), bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	if r.header != nil {
		out.Header = r.header.Clone()
	}
	out.Header.Set("Accept", "application/json")
	out.Header.Set("User-Agent", "pricetide")
	if r.body != nil {
		out.Header.Set("Content-Type", "application/json")
	}
	return c.client.Do(out)
}

// redact makes a provider's words fit to be shown: one short line without the key.
func (c *call) redact(text string) string {
	key := c.key.Reveal()
	text = strings.NewReplacer(key, "[key]", url.QueryEscape(key), "[key]").Replace(text)
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(text), " "))
}

func troubleOf(status int) trouble {
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return badKey
	case status == http.StatusTooManyRequests:
		return throttled
	case status >= http.StatusInternalServerError, status < http.StatusBadRequest:
		return down
	default:
		return badQuery
	}
}

// errorText gives the words of a body such as {"error": "text"}, if it is one.
func errorText(body []byte) string {
	var reply struct{ Error string }
	_ = json.Unmarshal(body, &reply) // A gateway's page has none.
	return reply.Error
}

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
	// maxCauseRunes bounds how much of a provider's error text is shown.
	maxCauseRunes = 300
)

// call is the requests of one search, all with one key.
type call struct {
	client *http.Client
	key    config.Secret
	// awaitTurn waits for the rate limit. The first request already has its turn.
	awaitTurn func(context.Context) error
	requests  int
}

// request is a GET, or with a body a POST of JSON.
type request struct {
	base, path string
	query      url.Values
	header     http.Header
	body       []byte
	// explain fills in problem from the provider's own format of error replies.
	explain func(problem *requestError, header http.Header, body []byte)
}

// do sends a request and decodes a successful reply into the value that reply points to.
func (c *call) do(ctx context.Context, r request, reply any) error {
	if c.requests > 0 {
		if err := c.awaitTurn(ctx); err != nil {
			return err
		}
	}
	c.requests++
	response, err := c.send(ctx, r)
	if err != nil {
		// The outer url.Error quotes the address, which may hold the key.
		return &requestError{kind: down, text: "no answer: " + cmp.Or(errors.Unwrap(err), err).Error()}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	switch {
	case err != nil:
		return &requestError{kind: down, text: "the reply broke off: " + err.Error()}
	case len(body) > maxReplyBytes:
		return &requestError{text: fmt.Sprintf("the reply is larger than %d MiB", maxReplyBytes>>20)}
	case response.StatusCode >= http.StatusMultipleChoices:
		problem := &requestError{kind: failureKindOf(response.StatusCode), status: response.StatusCode}
		problem.wait, _ = retryafter.Wait(response.Header, time.Now())
		r.explain(problem, response.Header, body)
		explanation := cmp.Or(problem.text, http.StatusText(problem.status))
		problem.text = fmt.Sprintf("HTTP %d: %s", problem.status, explanation)
		return problem
	}
	if err := json.Unmarshal(body, reply); err != nil {
		return &requestError{kind: down, text: "the reply is not the JSON that was expected: " + err.Error()}
	}
	return nil
}

func (c *call) send(ctx context.Context, r request) (*http.Response, error) {
	method := http.MethodGet
	if r.body != nil {
		method = http.MethodPost
	}
	address := strings.TrimSuffix(r.base, "/") + r.path + "?" + r.query.Encode()
	out, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(r.body))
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
	return fmt.Sprintf("%.*s", maxCauseRunes, strings.Join(strings.Fields(text), " "))
}

package chaos

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"time"
)

const requestTimeout = 5 * time.Second

// user calls any of the API's processes.
type user struct {
	token string
	apis  []string
}

type object = map[string]any

// call decodes the answer into reply, unless that is nil.
func (u user) call(ctx context.Context, method, path string, body, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var payload bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&payload).Encode(body); err != nil {
			return err
		}
	}
	url := "http://" + u.apis[rand.IntN(len(u.apis))] + path
	request, err := http.NewRequestWithContext(ctx, method, url, &payload)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+u.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode >= http.StatusMultipleChoices:
		return &statusError{status: response.StatusCode, request: method + " " + path, answer: string(answer)}
	case reply == nil:
		return nil
	}
	return json.Unmarshal(answer, reply)
}

// callUntilOK repeats a call until it succeeds.
func (u user) callUntilOK(ctx context.Context, method, path string, body, reply any) error {
	return retryUntilOK(ctx, func() error { return u.call(ctx, method, path, body, reply) })
}

// statusError is an answer of the API other than success.
type statusError struct {
	status          int
	request, answer string
}

func (e *statusError) Error() string { return fmt.Sprintf("%s: %d: %s", e.request, e.status, e.answer) }

func hasStatus(err error, status int) bool {
	refusal, ok := errors.AsType[*statusError](err)
	return ok && refusal.status == status
}

package chaos

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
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
	request, err := http.NewRequestWithContext(ctx, method, "http://"+u.apis[rand.IntN(len(u.apis))]+path, &payload)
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
		return fmt.Errorf("%s %s: %s: %s", method, path, response.Status, answer)
	case reply == nil:
		return nil
	}
	return json.Unmarshal(answer, reply)
}

// insist repeats a call until it succeeds.
func (u user) insist(ctx context.Context, method, path string, body, reply any) error {
	return until(ctx, func() error { return u.call(ctx, method, path, body, reply) })
}

func centsOf(dollars float64) cents { return cents(math.Round(dollars * 100)) }

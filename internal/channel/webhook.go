package channel

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/pricetide/pricetide/internal/ident"
	"github.com/pricetide/pricetide/internal/netguard"
	"github.com/pricetide/pricetide/internal/retryafter"
	"github.com/pricetide/pricetide/schemas"
)

const (
	maxURLBytes = 2048
	// drainBytes of a reply are read so that its connection can be used again.
	drainBytes = 16 << 10
	// overloadPause is the wait for a receiver that is overloaded but names no time.
	overloadPause = 10 * time.Second
)

// NewSecret makes a signing secret in the Standard Webhooks format.
func NewSecret() string {
	var key [32]byte
	_, _ = rand.Read(key[:]) // Documented never to fail.
	return "whsec_" + base64.StdEncoding.EncodeToString(key[:])
}

type webhook struct {
	client       *http.Client
	allowPrivate bool
}

func newWebhook(allowPrivate bool) *webhook {
	return &webhook{allowPrivate: allowPrivate, client: &http.Client{
		Transport:     netguard.Transport(allowPrivate),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

func (w *webhook) validate(address string) error {
	if len(address) > maxURLBytes {
		return fmt.Errorf("a webhook's URL has at most %d bytes", maxURLBytes)
	}
	return netguard.CheckURL(address, w.allowPrivate)
}

func (w *webhook) send(ctx context.Context, to *schemas.Channel, message *schemas.Message, _ func() error) Result {
	request, err := signedRequest(ctx, to, message)
	if err != nil {
		return failed("the webhook's URL or secret is unusable: create the channel again")
	}
	reply, err := w.client.Do(request)
	switch {
	case errors.Is(err, netguard.ErrPrivate):
		return failed("the webhook is at a private address: use a public one, or set fetch.allow_private")
	case err != nil:
		return retry(networkCause(ctx, "the webhook", err))
	}
	defer reply.Body.Close()
	_, _ = io.CopyN(io.Discard, reply.Body, drainBytes)
	return judgeReply(reply, time.Now())
}

func signedRequest(ctx context.Context, to *schemas.Channel, message *schemas.Message) (*http.Request, error) {
	body, err := json.Marshal(payloadOf(message))
	if err != nil {
		return nil, err
	}
	signer, err := standardwebhooks.NewWebhook(to.GetSecret())
	if err != nil {
		return nil, err
	}
	id, now := ident.Format(message.GetId()), time.Now()
	signature, err := signer.Sign(id, now, body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.GetAddress(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "pricetide")
	request.Header.Set(standardwebhooks.HeaderWebhookID, id)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return request, nil
}

// judgeReply retries everything but 410, because a receiver's other faults can be mended.
func judgeReply(reply *http.Response, now time.Time) Result {
	code := reply.StatusCode
	result := retry(fmt.Sprintf("the webhook answered %d", code))
	switch {
	case code/100 == 2:
		return sent()
	case code == http.StatusGone:
		return Result{Result: schemas.Result_RESULT_FAILED, Cause: result.Cause, Gone: true}
	case code/100 == 3:
		result.Cause += ", and redirects are not followed: give the channel the final URL"
	case code == http.StatusTooManyRequests, code == http.StatusBadGateway, code == http.StatusGatewayTimeout:
		result.RetryAt = now.Add(overloadPause)
	}
	if wait, named := retryafter.Wait(reply.Header, now); named {
		result.RetryAt = now.Add(wait)
	}
	return result
}

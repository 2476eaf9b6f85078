package channel

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/schemas"
)

const secretBytes = 32

// NewSecret makes a signing secret in the Standard Webhooks format.
func NewSecret() string {
	var key [secretBytes]byte
	_, _ = rand.Read(key[:]) // Documented never to fail.
	return "whsec_" + base64.StdEncoding.EncodeToString(key[:])
}

// webhook posts signed JSON to a user's URL.
type webhook struct{ receiver }

func newWebhook(opts Options) driver { return webhook{userReceiver("the webhook", opts.AllowPrivate)} }

func (w webhook) validate(address string) error { return w.checkURL(address) }

func (w webhook) send(ctx context.Context, to *schemas.Channel, message *schemas.Message, _ func() error) Result {
	header, body, err := signed(to.GetSecret(), message)
	if err != nil {
		return failed("the webhook's secret is unusable: create the channel again")
	}
	return w.postJSON(ctx, to.GetAddress(), header, body, webhookResult)
}

// signed returns a message's body, and the headers that sign it as Standard Webhooks specifies.
func signed(secret string, message *schemas.Message) (http.Header, []byte, error) {
	body, err := json.Marshal(payloadOf(message))
	if err != nil {
		return nil, nil, err
	}
	signer, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return nil, nil, err
	}
	id := ident.Format(message.GetId())
	now := time.Now()
	signature, err := signer.Sign(id, now, body)
	if err != nil {
		return nil, nil, err
	}
	header := http.Header{}
	header.Set(standardwebhooks.HeaderWebhookID, id)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return header, body, nil
}

// webhookResult retries everything but 410, because a receiver's other faults can be fixed.
func webhookResult(reply response) Result {
	if reply.status == http.StatusGone {
		return addressGone(reply.cause())
	}
	return reply.retryResult()
}

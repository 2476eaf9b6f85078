package channel

import (
	"context"
	"crypto/ecdh"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"net/http"
	"strings"

	webpush "github.com/SherClockHolmes/webpush-go"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/schemas"
)

const (
	authSecretBytes = 16
	// encryptionOverhead is the header, delimiter and tag of an aes128gcm record (RFC 8291).
	encryptionOverhead = 103
	// projectURL is the contact given to push services by an installation without an https address.
	projectURL = "https://github.com/pricetide/pricetide"
)

var base64URL = base64.RawURLEncoding

// VAPIDKey is the private key, in base64url, by which push services know an installation (RFC 8292).
type VAPIDKey string

// NewVAPIDKey makes a key at random.
func NewVAPIDKey() (VAPIDKey, error) {
	key, err := ecdh.P256().GenerateKey(rand.Reader)
	if err != nil {
		return "", err
	}
	return VAPIDKey(base64URL.EncodeToString(key.Bytes())), nil
}

// Public returns what a browser takes as its applicationServerKey.
func (k VAPIDKey) Public() (string, error) {
	key, err := ecdh.P256().NewPrivateKey(decodeKey(string(k)))
	if err != nil {
		return "", err
	}
	return base64URL.EncodeToString(key.PublicKey().Bytes()), nil
}

// Subscribe stores a browser's keys in a channel. A subscription works only with the VAPID key that it was made
// under, so the channel stores that key too. It then keeps working if the installation's key is lost or changed.
func Subscribe(to *schemas.Channel, p256dh, auth string, key VAPIDKey) error {
	browser, err := ecdh.P256().NewPublicKey(decodeKey(p256dh))
	secret := decodeKey(auth)
	if err != nil || len(secret) != authSecretBytes {
		return errors.New("p256dh and auth are not a browser's keys: pass on what PushSubscription.toJSON() gives")
	}
	to.PublicKey = base64URL.EncodeToString(browser.Bytes())
	to.Secret = base64URL.EncodeToString(secret) + "." + string(key)
	return nil
}

// decodeKey takes either alphabet of base64, padded or not. It returns nil for anything else.
func decodeKey(text string) []byte {
	key, err := base64URL.DecodeString(strings.NewReplacer("+", "-", "/", "_", "=", "").Replace(text))
	if err != nil {
		return nil
	}
	return key
}

// webPush sends to browsers. An address is the endpoint of a subscription at the browser's push service.
type webPush struct {
	receiver
	publicURL string
}

func newWebPush(opts Options) driver {
	return webPush{receiver: userReceiver("the push service", opts.AllowPrivate), publicURL: opts.PublicURL}
}

func (w webPush) validate(address string) error { return w.checkURL(address) }

func (w webPush) send(ctx context.Context, to *schemas.Channel, message *schemas.Message, _ func() error) Result {
	auth, key, _ := strings.Cut(to.GetSecret(), ".")
	public, err := VAPIDKey(key).Public()
	if err != nil {
		return addressGone("the subscription's keys are unusable: subscribe again")
	}
	contact := projectURL
	if strings.HasPrefix(w.publicURL, "https:") {
		contact = w.publicURL
	}
	body := encodeJSON(pushOf(message, w.publicURL))
	subscription := &webpush.Subscription{
		Endpoint: to.GetAddress(),
		Keys:     webpush.Keys{Auth: auth, P256dh: to.GetPublicKey()},
	}
	options := &webpush.Options{
		HTTPClient:      w.client,
		RecordSize:      maxPushBytes + encryptionOverhead,
		Topic:           pushTopic(message),
		TTL:             int(pushTTL.Seconds()),
		Subscriber:      contact,
		VAPIDPublicKey:  public,
		VAPIDPrivateKey: key,
	}
	post := func() (*http.Response, error) {
		return webpush.SendNotificationWithContext(ctx, body, subscription, options)
	}
	return w.exchange(ctx, post, webPushResult)
}

// pushTopic lets a repeat replace its message. It is valid base64url, in case a service decodes it.
func pushTopic(message *schemas.Message) string {
	return base64URL.EncodeToString([]byte(ident.Pack(message.GetId())))
}

func webPushResult(reply response) Result {
	switch {
	case reply.status == http.StatusNotFound, reply.status == http.StatusGone:
		return addressGone("the browser's subscription has ended: subscribe again")
	case reply.refusesLogin():
		return failed(reply.cause() + ", refusing this installation's key: subscribe again")
	case reply.refusesMessage():
		return failed(reply.cause())
	}
	return reply.retryResult()
}

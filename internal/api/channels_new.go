package api

import (
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/channel"
	"github.com/pricetide/pricetide/schemas"
)

// vapidKeyName holds the key for new subscriptions. Losing it harms none that exist: each keeps its own.
const vapidKeyName = "pt:vapid"

type newChannel struct {
	Type         named[schemas.ChannelKind] `json:"type"`
	URL          string                     `json:"url,omitempty" maxLength:"2048" doc:"For a webhook, or an ntfy topic."`
	Address      string                     `json:"address,omitempty" maxLength:"254" doc:"For email."`
	Token        string                     `json:"token,omitempty" maxLength:"1024" doc:"The device's, for fcm and apns. For ntfy, an access token if the topic needs one."`
	Subscription pushSubscription           `json:"subscription,omitzero" required:"false" doc:"For web_push, as the browser gives it."`
	UserID       numeral                    `json:"user_id,omitempty" doc:"The user whom an admin acts for."`
}

type pushSubscription struct {
	Endpoint       string   `json:"endpoint" maxLength:"2048"`
	ExpirationTime *float64 `json:"expirationTime,omitempty" nullable:"true"`
	Keys           pushKeys `json:"keys"`
}

type pushKeys struct {
	P256dh string `json:"p256dh"`
	Auth   string `json:"auth"`
}

type channelTypes struct {
	Types          []named[schemas.ChannelKind] `json:"types" nullable:"false" doc:"Those that this installation can send to."`
	VAPIDPublicKey string                       `json:"vapid_public_key" doc:"The applicationServerKey for a browser's subscription, in base64url."`
}

// addressFields names the field that says where each kind of channel is.
var addressFields = map[schemas.ChannelKind]string{
	schemas.ChannelKind_CHANNEL_KIND_WEBHOOK:  "url",
	schemas.ChannelKind_CHANNEL_KIND_EMAIL:    "address",
	schemas.ChannelKind_CHANNEL_KIND_NTFY:     "url",
	schemas.ChannelKind_CHANNEL_KIND_WEB_PUSH: "subscription",
	schemas.ChannelKind_CHANNEL_KIND_FCM:      "token",
	schemas.ChannelKind_CHANNEL_KIND_APNS:     "token",
}

func (s *server) listChannelTypes(ctx context.Context, _ caller, _ *struct{}) (*reply[channelTypes], error) {
	key, err := s.vapidKey(ctx)
	if err != nil {
		return nil, err
	}
	public, err := key.Public()
	kinds := slices.DeleteFunc(slices.Sorted(maps.Keys(addressFields)), func(kind schemas.ChannelKind) bool { return !s.sender.Offers(kind) })
	return &reply[channelTypes]{channelTypes{Types: convert(kinds, nameOf), VAPIDPublicKey: public}}, err
}

// vapidKey gives every process the key of the first that asked.
func (s *server) vapidKey(ctx context.Context) (channel.VAPIDKey, error) {
	fresh, err := channel.NewVAPIDKey()
	if err != nil {
		return "", err
	}
	pipe := s.pipeline.Redis().TxPipeline()
	pipe.SetNX(ctx, vapidKeyName, string(fresh), 0)
	kept := pipe.Get(ctx, vapidKeyName)
	_, err = pipe.Exec(ctx)
	return channel.VAPIDKey(kept.Val()), redisServer.failed(err)
}

func (s *server) channelFrom(ctx context.Context, body newChannel) (*schemas.Channel, error) {
	kind := body.Type.value()
	field := addressFields[kind]
	given := map[string]string{"url": body.URL, "address": body.Address, "token": body.Token, "subscription": body.Subscription.Endpoint}
	made := &schemas.Channel{Kind: kind, Address: strings.TrimSpace(given[field])}
	if kind == schemas.ChannelKind_CHANNEL_KIND_NTFY {
		made.Secret, given["token"] = strings.TrimSpace(body.Token), ""
	}
	for _, other := range slices.Sorted(maps.Keys(given)) {
		if other != field && given[other] != "" {
			return nil, invalid("body."+other, "the type %s does not take it: give %s instead", enum.Name(kind), field)
		}
	}
	switch {
	case made.GetAddress() == "":
		return nil, invalid("body."+field, "missing: the type %s needs it", enum.Name(kind))
	case strings.ContainsFunc(made.GetSecret(), func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }):
		return nil, invalid("body.token", "not an access token: give it alone, such as tk_abc123")
	}
	if err := s.sender.Validate(kind, made.GetAddress()); err != nil {
		return nil, invalid("body."+field, "%v", err)
	}
	if kind == schemas.ChannelKind_CHANNEL_KIND_WEBHOOK {
		made.Secret = channel.NewSecret()
	}
	if kind == schemas.ChannelKind_CHANNEL_KIND_WEB_PUSH {
		return made, s.subscribe(ctx, made, body.Subscription.Keys)
	}
	return made, nil
}

func (s *server) subscribe(ctx context.Context, made *schemas.Channel, keys pushKeys) error {
	key, err := s.vapidKey(ctx)
	if err != nil {
		return err
	}
	if err := channel.Subscribe(made, keys.P256dh, keys.Auth, key); err != nil {
		return invalid("body.subscription.keys", "%v", err)
	}
	return nil
}

// replaces reports whether a new channel is an old one again. Apps register at every start,
// and a device must not get each message twice for it.
func replaces(made, old *schemas.Channel) bool {
	kind := made.GetKind()
	return kind != schemas.ChannelKind_CHANNEL_KIND_WEBHOOK && kind != schemas.ChannelKind_CHANNEL_KIND_EMAIL &&
		kind == old.GetKind() && made.GetAddress() == old.GetAddress()
}

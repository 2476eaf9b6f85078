package api

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/channel"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/schemas"
)

type newChannel struct {
	Type         enumName[schemas.ChannelKind] `json:"type"`
	URL          string                        `json:"url,omitempty" maxLength:"2048" doc:"For a webhook, or an ntfy topic."`
	Address      string                        `json:"address,omitempty" maxLength:"254" doc:"For email."`
	Token        string                        `json:"token,omitempty" maxLength:"1024" doc:"The device's, for fcm and apns. For ntfy, an access token if the topic needs one."`
	Subscription pushSubscription              `json:"subscription,omitzero" required:"false" doc:"For web_push, as the browser gives it."`
	UserID       numberText                    `json:"user_id,omitempty" doc:"The user whom an admin acts for."`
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

// addressFields names, for each kind of channel, the JSON field that holds its address.
var addressFields = map[schemas.ChannelKind]string{
	schemas.ChannelKind_CHANNEL_KIND_WEBHOOK:  "url",
	schemas.ChannelKind_CHANNEL_KIND_EMAIL:    "address",
	schemas.ChannelKind_CHANNEL_KIND_NTFY:     "url",
	schemas.ChannelKind_CHANNEL_KIND_WEB_PUSH: "subscription",
	schemas.ChannelKind_CHANNEL_KIND_FCM:      "token",
	schemas.ChannelKind_CHANNEL_KIND_APNS:     "token",
}

type createdChannel struct {
	Channel
	Secret string `json:"secret,omitempty" doc:"Signs a webhook's messages, by Standard Webhooks. Shown only this once."`
}

type createChannelRequest struct {
	OnBehalf
	Body newChannel
}

func (s *server) createChannel(
	ctx context.Context, who caller, in *createChannelRequest,
) (*reply[createdChannel], error) {
	user, err := s.userForBody(ctx, who, in.OnBehalf, in.Body.UserID)
	if err != nil {
		return nil, err
	}
	created, err := s.channelFrom(ctx, in.Body)
	if err != nil {
		return nil, err
	}
	created.Id = ident.New()
	created.UserId = user.GetId()
	created.CreatedAtMs = time.Now().UnixMilli()
	if err := s.addChannel(ctx, who, created); err != nil {
		return nil, err
	}
	shown := createdChannel{Channel: channelOf(created)}
	if created.GetKind() == schemas.ChannelKind_CHANNEL_KIND_WEBHOOK {
		shown.Secret = created.GetSecret()
	}
	return &reply[createdChannel]{shown}, nil
}

// addChannel saves a new channel, within its user's limit. If the channel replaces an existing one, it takes over
// that channel's id and time of creation.
func (s *server) addChannel(ctx context.Context, who caller, created *schemas.Channel) error {
	unlock, err := s.lock(ctx, created.GetUserId())
	if err != nil {
		return err
	}
	defer unlock()
	existing, err := s.catalog.Channels(ctx, created.GetUserId())
	if err != nil {
		return redisServer.failed(err)
	}
	replaced := slices.IndexFunc(existing, func(old *schemas.Channel) bool { return replaces(created, old) })
	limit := min(s.config.Limits.ChannelsPerUser, catalog.MaxChannels)
	switch {
	case replaced >= 0:
		created.Id = existing[replaced].GetId()
		created.CreatedAtMs = existing[replaced].GetCreatedAtMs()
	case len(existing) >= limit:
		const format = "a user has at most %d channels (limits.channels_per_user): delete one first"
		return problem(http.StatusUnprocessableEntity, format, limit)
	}
	if err := s.prepareEmailChannel(ctx, who, created); err != nil {
		return err
	}
	return brokerOrRedis.failed(s.writer.PutChannel(ctx, created))
}

// channelFrom validates the body of a request, and returns the channel that it describes, without ids.
func (s *server) channelFrom(ctx context.Context, body newChannel) (*schemas.Channel, error) {
	kind := body.Type.value()
	field := addressFields[kind]
	given := map[string]string{
		"url":          body.URL,
		"address":      body.Address,
		"token":        body.Token,
		"subscription": body.Subscription.Endpoint,
	}
	created := &schemas.Channel{Kind: kind, Address: strings.TrimSpace(given[field])}
	if kind == schemas.ChannelKind_CHANNEL_KIND_NTFY {
		// For ntfy, the token is an access token and not an address.
		created.Secret = strings.TrimSpace(body.Token)
		delete(given, "token")
	}
	for _, other := range slices.Sorted(maps.Keys(given)) {
		if other != field && given[other] != "" {
			return nil, invalid("body."+other, "the type %s does not take it: give %s instead", enum.Name(kind), field)
		}
	}
	switch {
	case created.GetAddress() == "":
		return nil, invalid("body."+field, "missing: the type %s needs it", enum.Name(kind))
	case strings.ContainsFunc(created.GetSecret(), func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }):
		return nil, invalid("body.token", "not an access token: give it alone, such as tk_abc123")
	}
	if err := s.sender.Validate(kind, created.GetAddress()); err != nil {
		return nil, invalid("body."+field, "%v", err)
	}
	if kind == schemas.ChannelKind_CHANNEL_KIND_WEBHOOK {
		created.Secret = channel.NewSecret()
	}
	if kind == schemas.ChannelKind_CHANNEL_KIND_WEB_PUSH {
		return created, s.subscribe(ctx, created, body.Subscription.Keys)
	}
	return created, nil
}

// subscribe adds the keys of a browser's subscription, and the VAPID key, to a Web Push channel.
func (s *server) subscribe(ctx context.Context, created *schemas.Channel, keys pushKeys) error {
	key, err := s.vapidKey(ctx)
	if err != nil {
		return err
	}
	if err := channel.Subscribe(created, keys.P256dh, keys.Auth, key); err != nil {
		return invalid("body.subscription.keys", "%v", err)
	}
	return nil
}

// replaces reports whether a new channel is an old one registered again. Apps register at every start, and a device
// must not get each message twice because of that.
func replaces(created, old *schemas.Channel) bool {
	kind := created.GetKind()
	return kind != schemas.ChannelKind_CHANNEL_KIND_WEBHOOK && kind != schemas.ChannelKind_CHANNEL_KIND_EMAIL &&
		kind == old.GetKind() && created.GetAddress() == old.GetAddress()
}

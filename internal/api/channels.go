package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/pricetide/pricetide/internal/catalog"
	"github.com/pricetide/pricetide/internal/channel"
	"github.com/pricetide/pricetide/internal/enum"
	"github.com/pricetide/pricetide/internal/ident"
	"github.com/pricetide/pricetide/schemas"
)

// Channel is a place where a user gets messages, as the API shows it.
type Channel struct {
	ChannelID string                     `json:"channel_id"`
	Type      named[schemas.ChannelKind] `json:"type"`
	URL       string                     `json:"url,omitempty"`
	Address   string                     `json:"address,omitempty"`
	CreatedAt *time.Time                 `json:"created_at"`
}

type createdChannel struct {
	Channel
	Secret string `json:"secret,omitempty" doc:"Signs a webhook's messages, by Standard Webhooks. Shown only this once."`
}

type channelList struct {
	Channels []Channel `json:"channels" nullable:"false"`
	Page
}

type newChannel struct {
	Type    named[schemas.ChannelKind] `json:"type"`
	URL     string                     `json:"url,omitempty" maxLength:"2048" doc:"For a webhook."`
	Address string                     `json:"address,omitempty" maxLength:"254" doc:"For email."`
	UserID  numeral                    `json:"user_id,omitempty" doc:"The user whom an admin acts for."`
}

type createChannelRequest struct {
	OnBehalf
	Body newChannel
}

func (s *server) routeChannels() {
	route(s, describe("POST /v1/channels", "create-channel", "Add a channel").answering(http.StatusCreated), s.createChannel)
	route(s, describe("GET /v1/channels", "list-channels", "List your channels"), s.listChannels)
	route(s, describe("DELETE /v1/channels/{id}", "delete-channel", "Delete a channel"), s.deleteChannel)
}

func (s *server) createChannel(ctx context.Context, who caller, in *createChannelRequest) (*reply[createdChannel], error) {
	user, err := s.creator(ctx, who, in.OnBehalf, in.Body.UserID)
	if err != nil {
		return nil, err
	}
	created, err := s.channelFrom(in.Body)
	if err != nil {
		return nil, err
	}
	created.Id, created.UserId, created.CreatedAtMs = ident.New(), user.GetId(), time.Now().UnixMilli()

	unlock, err := s.lock(ctx, user.GetId())
	if err != nil {
		return nil, err
	}
	defer unlock()
	existing, err := s.catalog.Channels(ctx, user.GetId())
	if err != nil {
		return nil, redisServer.failed(err)
	}
	if limit := min(s.limits.ChannelsPerUser, catalog.MaxChannels); len(existing) >= limit {
		return nil, problem(http.StatusUnprocessableEntity, "a user has at most %d channels (limits.channels_per_user): delete one first", limit)
	}
	if err := s.writer.PutChannel(ctx, created); err != nil {
		return nil, brokerOrRedis.failed(err)
	}
	return &reply[createdChannel]{createdChannel{Channel: channelOf(created), Secret: created.GetSecret()}}, nil
}

func (s *server) channelFrom(body newChannel) (*schemas.Channel, error) {
	made := &schemas.Channel{Kind: body.Type.value(), Address: body.Address}
	field, otherField, other := "address", "url", body.URL
	if made.GetKind() == schemas.ChannelKind_CHANNEL_KIND_WEBHOOK {
		made.Address, made.Secret = body.URL, channel.NewSecret()
		field, otherField, other = "url", "address", body.Address
	}
	made.Address = strings.TrimSpace(made.GetAddress())
	switch {
	case other != "":
		return nil, invalid("body."+otherField, "the type %s does not take it: give %s instead", enum.Name(made.GetKind()), field)
	case made.GetAddress() == "":
		return nil, invalid("body."+field, "missing: the type %s needs it", enum.Name(made.GetKind()))
	}
	if err := s.sender.Validate(made.GetKind(), made.GetAddress()); err != nil {
		return nil, invalid("body."+field, "%v", err)
	}
	return made, nil
}

// listChannels pages by id, so that a cursor outlives the channel that it came from.
func (s *server) listChannels(ctx context.Context, who caller, in *listRequest) (*reply[channelList], error) {
	user, err := s.owner(ctx, who, in.OnBehalf)
	if err != nil {
		return nil, err
	}
	var after uint64
	if in.Cursor != "" {
		if after, err = ident.Parse(in.Cursor); err != nil {
			return nil, badCursor()
		}
	}
	channels, err := s.catalog.Channels(ctx, user.GetId())
	if err != nil {
		return nil, redisServer.failed(err)
	}
	channels = slices.DeleteFunc(channels, func(c *schemas.Channel) bool { return c.GetId() <= after })
	slices.SortFunc(channels, func(a, b *schemas.Channel) int { return cmp.Compare(a.GetId(), b.GetId()) })

	list := channelList{Channels: convert(channels[:min(len(channels), in.Limit)], channelOf)}
	if len(channels) > in.Limit {
		list.NextCursor = &list.Channels[in.Limit-1].ChannelID
	}
	return &reply[channelList]{list}, nil
}

func (s *server) deleteChannel(ctx context.Context, who caller, in *Owned) (*noContent, error) {
	user, id, err := s.resolve(ctx, who, "channel", *in)
	if err != nil {
		return nil, err
	}
	err = s.writer.DeleteChannel(ctx, user.GetId(), id)
	if errors.Is(err, catalog.ErrNotFound) {
		return nil, notFound("channel", in.ID)
	}
	return &noContent{}, brokerOrRedis.failed(err)
}

func channelOf(stored *schemas.Channel) Channel {
	shown := Channel{ChannelID: ident.Format(stored.GetId()), Type: nameOf(stored.GetKind()), CreatedAt: timeOf(stored.GetCreatedAtMs())}
	if stored.GetKind() == schemas.ChannelKind_CHANNEL_KIND_WEBHOOK {
		shown.URL = stored.GetAddress()
	} else {
		shown.Address = stored.GetAddress()
	}
	return shown
}

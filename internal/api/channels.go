package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/schemas"
)

// Channel is a place where a user gets messages, as the API shows it.
type Channel struct {
	ChannelID      string                     `json:"channel_id"`
	Type           named[schemas.ChannelKind] `json:"type"`
	URL            string                     `json:"url,omitempty"`
	Address        string                     `json:"address,omitempty"`
	Token          string                     `json:"token,omitempty" doc:"The device's, for fcm and apns."`
	Status         string                     `json:"status" enum:"active,unconfirmed,disabled"`
	DisabledReason *string                    `json:"disabled_reason"`
	CreatedAt      *time.Time                 `json:"created_at"`
}

type createdChannel struct {
	Channel
	Secret string `json:"secret,omitempty" doc:"Signs a webhook's messages, by Standard Webhooks. Shown only this once."`
}

type channelList struct {
	Channels []Channel `json:"channels" nullable:"false"`
	Page
}

type createChannelRequest struct {
	OnBehalf
	Body newChannel
}

func (s *server) routeChannels() {
	route(s, describe("POST /v1/channels", "create-channel", "Add a channel").answering(http.StatusCreated), s.createChannel)
	route(s, describe("GET /v1/channels", "list-channels", "List your channels"), s.listChannels)
	route(s, describe("DELETE /v1/channels/{id}", "delete-channel", "Delete a channel"), s.deleteChannel)
	route(s, describe("PATCH /v1/channels/{id}", "edit-channel", "Enable or disable a channel"), s.editChannel)
	route(s, describe("POST /v1/channels/{id}/test", "test-channel", "Send a test message"), s.testChannel)
	route(s, describe("GET /v1/channel-types", "list-channel-types", "List the types of channel on offer"), s.listChannelTypes)
}

func (s *server) createChannel(ctx context.Context, who caller, in *createChannelRequest) (*reply[createdChannel], error) {
	user, err := s.creator(ctx, who, in.OnBehalf, in.Body.UserID)
	if err != nil {
		return nil, err
	}
	created, err := s.channelFrom(ctx, in.Body)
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
	if at := slices.IndexFunc(existing, func(old *schemas.Channel) bool { return replaces(created, old) }); at >= 0 {
		created.Id, created.CreatedAtMs = existing[at].GetId(), existing[at].GetCreatedAtMs()
	} else if limit := min(s.limits.ChannelsPerUser, catalog.MaxChannels); len(existing) >= limit {
		return nil, problem(http.StatusUnprocessableEntity, "a user has at most %d channels (limits.channels_per_user): delete one first", limit)
	}
	if err := s.enrolEmail(ctx, who, created); err != nil {
		return nil, err
	}
	if err := s.writer.PutChannel(ctx, created); err != nil {
		return nil, brokerOrRedis.failed(err)
	}
	shown := createdChannel{Channel: channelOf(created)}
	if created.GetKind() == schemas.ChannelKind_CHANNEL_KIND_WEBHOOK {
		shown.Secret = created.GetSecret()
	}
	return &reply[createdChannel]{shown}, nil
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
	shown := Channel{
		ChannelID: ident.Format(stored.GetId()), Type: nameOf(stored.GetKind()), Status: "active", CreatedAt: timeOf(stored.GetCreatedAtMs()),
	}
	switch addressFields[stored.GetKind()] {
	case "address":
		shown.Address = stored.GetAddress()
	case "token":
		shown.Token = stored.GetAddress()
	default:
		shown.URL = stored.GetAddress()
	}
	if reason := stored.GetDisabledReason(); reason != "" {
		shown.Status, shown.DisabledReason = "disabled", &reason
	} else if stored.GetUnconfirmed() {
		shown.Status = "unconfirmed"
	}
	return shown
}

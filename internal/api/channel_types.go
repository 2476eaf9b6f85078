package api

import (
	"context"
	"maps"
	"slices"

	"github.com/pricetide/pricetide/internal/channel"
	"github.com/pricetide/pricetide/schemas"
)

// vapidKeyName is the Redis key that holds the VAPID key for new Web Push subscriptions.
// Losing it does not harm existing subscriptions, since each keeps its own copy.
const vapidKeyName = "pt:vapid"

type channelTypes struct {
	Types          []enumName[schemas.ChannelKind] `json:"types" nullable:"false" doc:"Those that this installation can send to."`
	VAPIDPublicKey string                          `json:"vapid_public_key" doc:"The applicationServerKey for a browser's subscription, in base64url."`
}

func (s *server) registerChannelTypes() {
	register(s, s.listChannelTypes,
		newOperation("GET /v1/channel-types", "list-channel-types", "List the types of channel on offer"))
}

func (s *server) listChannelTypes(ctx context.Context, _ caller, _ *struct{}) (*reply[channelTypes], error) {
	key, err := s.vapidKey(ctx)
	if err != nil {
		return nil, err
	}
	publicKey, err := key.Public()
	if err != nil {
		return nil, err
	}
	kinds := slices.Sorted(maps.Keys(addressFields))
	offered := slices.DeleteFunc(kinds, func(kind schemas.ChannelKind) bool { return !s.sender.Offers(kind) })
	return &reply[channelTypes]{channelTypes{Types: mapSlice(offered, nameOf), VAPIDPublicKey: publicKey}}, nil
}

// vapidKey returns the installation's VAPID key. The first process to ask creates it for all.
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

package catalog

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/redis/go-redis/v9"
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/schemas"
)

var (
	//go:embed lua/apply_part.lua
	applyPartSource string
	applyPart       = redis.NewScript(applyPartSource)
)

// ApplyUsers applies valid records of the users topic, in one round trip. It reports for each record whether its
// user, token or channel is deleted now, by this record or by another.
func (c *Catalog) ApplyUsers(ctx context.Context, records []Versioned[*schemas.UserEvent]) (deleted []bool, err error) {
	parts := make([]part, len(records))
	for i, record := range records {
		parts[i], err = partOf(record.Event)
		if err != nil {
			return nil, fmt.Errorf("encoding a record of user %d: %w", parts[i].userID, err)
		}
	}
	replies := make([]*redis.Cmd, len(parts))
	err = c.pipelined(ctx, func(pipe redis.Pipeliner) {
		for i, p := range parts {
			keys := []string{accountKey(p.userID), partMarkerKey(p.userID, p.name)}
			args := []any{p.name, records[i].Version, p.record, p.deleted, deletionMarkerTTL.Seconds()}
			replies[i] = applyPart.EvalSha(ctx, pipe, keys, args...)
			if records[i].Event.GetUser().GetAdmin() {
				pipe.SAdd(ctx, adminsKey, p.userID)
			}
		}
	}, applyPart)
	if err != nil {
		return nil, fmt.Errorf("saving users: %w", err)
	}
	deleted = make([]bool, len(parts))
	var deletedUsers []uint64
	for i, reply := range replies {
		deleted[i], _ = reply.Bool()
		if deleted[i] && parts[i].name == userPart {
			deletedUsers = append(deletedUsers, parts[i].userID)
		}
	}
	return deleted, c.dropAdmins(ctx, deletedUsers)
}

// part is a record of the users topic, encoded as a part of an account.
type part struct {
	userID  uint64
	name    string
	record  []byte
	deleted bool
}

// partOf encodes a record. It leaves out the ids, which the account's key and the part's name already hold.
func partOf(event *schemas.UserEvent) (p part, err error) {
	switch event := proto.CloneOf(event).GetEvent().(type) {
	case *schemas.UserEvent_User:
		user := event.User
		p = part{userID: user.GetId(), name: userPart, deleted: user.GetDeleted()}
		user.Id = 0
		p.record, err = proto.Marshal(user)
	case *schemas.UserEvent_Token:
		token := event.Token
		name := tokenPart + string(token.GetSha256())
		p = part{userID: token.GetUserId(), name: name, deleted: token.GetDeleted()}
		token.Sha256, token.UserId = nil, 0
		p.record, err = proto.Marshal(token)
	case *schemas.UserEvent_Channel:
		channel := event.Channel
		name := channelPart + ident.Pack(channel.GetId())
		p = part{userID: channel.GetUserId(), name: name, deleted: channel.GetDeleted()}
		if !p.deleted {
			channel.Id, channel.UserId = 0, 0
			p.record, err = proto.Marshal(channel)
		}
	}
	return p, err
}

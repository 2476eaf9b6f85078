package catalog

import (
	"cmp"
	"context"
	_ "embed" // For the script.
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/redis/go-redis/v9"
	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/schemas"
)

// An account is one string that holds a user, their tokens and their channels, each as a part:
//
//	size of name (1 byte) | name | version (6) | size of record (2) | record, less its ids, as protobuf
//
// A hash would take several times the memory, since a webhook is too long for its compact form.
type account struct {
	user     *schemas.User
	tokens   []*schemas.Token
	channels []*schemas.Channel
}

// A part's name is its kind, then a token's digest or a channel's id.
const (
	userPart    = "u"
	tokenPart   = "t"
	channelPart = "c"
)

var (
	//go:embed lua/apply_part.lua
	applyPartSource string
	applyPart       = redis.NewScript(applyPartSource)
)

func (a account) exists() bool { return a.user != nil && !a.user.GetDeleted() }

type part struct {
	userID  uint64
	name    string
	record  []byte
	deleted bool
}

func partOf(event *schemas.UserEvent) (p part, err error) {
	switch event := proto.CloneOf(event).GetEvent().(type) {
	case *schemas.UserEvent_User:
		user := event.User
		p = part{userID: user.GetId(), name: userPart, deleted: user.GetDeleted()}
		user.Id = 0
		p.record, err = proto.Marshal(user)
	case *schemas.UserEvent_Token:
		token := event.Token
		p = part{userID: token.GetUserId(), name: tokenPart + string(token.GetSha256()), deleted: token.GetDeleted()}
		token.Sha256, token.UserId = nil, 0
		p.record, err = proto.Marshal(token)
	case *schemas.UserEvent_Channel:
		channel := event.Channel
		p = part{userID: channel.GetUserId(), name: channelPart + ident.Pack(channel.GetId()), deleted: channel.GetDeleted()}
		if !p.deleted {
			channel.Id, channel.UserId = 0, 0
			p.record, err = proto.Marshal(channel)
		}
	}
	return p, err
}

func decodeAccount(stored string, userID uint64) (account, error) {
	var a account
	for rest := []byte(stored); len(rest) > 0; {
		nameEnd := 1 + int(rest[0])
		start := nameEnd + uint48Size + 2
		end := start + int(binary.BigEndian.Uint16(rest[start-2:]))
		if err := a.add(userID, string(rest[1:nameEnd]), rest[start:end]); err != nil {
			return account{}, fmt.Errorf("decoding user %d: %w", userID, err)
		}
		rest = rest[end:]
	}
	slices.SortFunc(a.channels, func(x, y *schemas.Channel) int {
		return cmp.Or(cmp.Compare(x.GetCreatedAtMs(), y.GetCreatedAtMs()), cmp.Compare(x.GetId(), y.GetId()))
	})
	return a, nil
}

func (a *account) add(userID uint64, name string, record []byte) error {
	merge := proto.UnmarshalOptions{Merge: true}
	switch kind, id := name[:1], name[1:]; kind {
	case userPart:
		a.user = &schemas.User{Id: userID}
		return merge.Unmarshal(record, a.user)
	case tokenPart:
		token := &schemas.Token{Sha256: []byte(id), UserId: userID}
		a.tokens = append(a.tokens, token)
		return merge.Unmarshal(record, token)
	case channelPart:
		channel := &schemas.Channel{Id: ident.Unpack(id, 0), UserId: userID}
		a.channels = append(a.channels, channel)
		return merge.Unmarshal(record, channel)
	}
	return nil
}

// ApplyUsers applies valid records of the users topic, in one round trip. It tells
// for each whether what it describes is deleted now, by this record or another.
func (c *Catalog) ApplyUsers(ctx context.Context, records []Versioned[*schemas.UserEvent]) (deleted []bool, err error) {
	parts := make([]part, len(records))
	for i, record := range records {
		if parts[i], err = partOf(record.Event); err != nil {
			return nil, fmt.Errorf("encoding a record of user %d: %w", parts[i].userID, err)
		}
	}
	replies := make([]*redis.Cmd, len(parts))
	err = c.pipelined(ctx, func(pipe redis.Pipeliner) {
		for i, p := range parts {
			keys := []string{accountKey(p.userID), partMarkerKey(p.userID, p.name)}
			replies[i] = applyPart.EvalSha(ctx, pipe, keys, p.name, records[i].Version, p.record, p.deleted, markerLife.Seconds())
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

package catalog

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"iter"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/schemas"
)

// account is a user with their tokens and channels. Redis holds it as one string, with a part for each of those:
//
//	size of name (1 byte) | name | version (6) | size of record (2) | record without its ids, as protobuf
//
// A hash would take several times the memory, since a webhook is too long for Redis's compact encoding of hashes.
type account struct {
	user     *schemas.User
	tokens   []*schemas.Token
	channels []*schemas.Channel
}

// A part's name starts with one of these kinds. A token's digest or a channel's id follows.
const (
	userPart    = "u"
	tokenPart   = "t"
	channelPart = "c"
)

// recordSizeBytes is the number of bytes in which a part holds the size of its record.
const recordSizeBytes = 2

func (a account) exists() bool { return a.user != nil && !a.user.GetDeleted() }

// add decodes a part into the account.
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

// storedAccount is an account as Redis holds it.
type storedAccount struct {
	userID uint64
	bytes  string
}

// storedPart is a part of a stored account. versionAt is the offset of its version in the account's bytes.
type storedPart struct {
	name, record string
	version      int64
	versionAt    int
}

// parts iterates over the account's parts.
func (a storedAccount) parts() iter.Seq[storedPart] {
	return func(yield func(storedPart) bool) {
		for at := 0; at < len(a.bytes); {
			nameAt := at + 1
			versionAt := nameAt + int(a.bytes[at])
			sizeAt := versionAt + uint48Size
			recordAt := sizeAt + recordSizeBytes
			end := recordAt + int(binary.BigEndian.Uint16([]byte(a.bytes[sizeAt:recordAt])))
			part := storedPart{
				name:      a.bytes[nameAt:versionAt],
				record:    a.bytes[recordAt:end],
				version:   uint48(a.bytes[versionAt:]),
				versionAt: versionAt,
			}
			if !yield(part) {
				return
			}
			at = end
		}
	}
}

// decode returns the account, with its channels in order of creation.
func (a storedAccount) decode() (account, error) {
	var decoded account
	for part := range a.parts() {
		if err := decoded.add(a.userID, part.name, []byte(part.record)); err != nil {
			return account{}, fmt.Errorf("decoding user %d: %w", a.userID, err)
		}
	}
	slices.SortFunc(decoded.channels, func(x, y *schemas.Channel) int {
		return cmp.Or(cmp.Compare(x.GetCreatedAtMs(), y.GetCreatedAtMs()), cmp.Compare(x.GetId(), y.GetId()))
	})
	return decoded, nil
}

// event returns the record of the users topic that the part came from.
func (p storedPart) event(userID uint64) (*schemas.UserEvent, error) {
	var decoded account
	err := decoded.add(userID, p.name, []byte(p.record))
	switch {
	case err != nil:
		return nil, fmt.Errorf("decoding user %d: %w", userID, err)
	case len(decoded.tokens) > 0:
		return tokenEvent(decoded.tokens[0]), nil
	case len(decoded.channels) > 0:
		return channelEvent(decoded.channels[0]), nil
	default:
		return userEvent(decoded.user), nil
	}
}

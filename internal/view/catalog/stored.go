package catalog

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/schemas"
)

// storedAccount is an account as Redis holds it.
type storedAccount struct {
	userID uint64
	bytes  string
}

func (c *Catalog) eachStoredAccount(ctx context.Context, visit func([]storedAccount) error) error {
	return c.scanIDs(ctx, accountKey, func(userIDs []uint64) error {
		replies := make([]*redis.StringCmd, len(userIDs))
		err := c.pipelined(ctx, func(pipe redis.Pipeliner) {
			for i, id := range userIDs {
				replies[i] = pipe.Get(ctx, accountKey(id))
			}
		})
		if err != nil {
			return fmt.Errorf("reading users: %w", err)
		}
		accounts := make([]storedAccount, len(userIDs))
		for i, id := range userIDs {
			accounts[i] = storedAccount{userID: id, bytes: replies[i].Val()}
		}
		return visit(accounts)
	})
}

// storedPart is a part of an account, with the place of its version in the account's bytes.
type storedPart struct {
	name, record string
	version      int64
	versionAt    int
}

func (a storedAccount) parts() []storedPart {
	var parts []storedPart
	for at := 0; at < len(a.bytes); {
		versionAt := at + 1 + int(a.bytes[at])
		start := versionAt + uint48Size + 2
		end := start + int(binary.BigEndian.Uint16([]byte(a.bytes[start-2:start])))
		parts = append(parts, storedPart{
			name: a.bytes[at+1 : versionAt], record: a.bytes[start:end],
			version: uint48(a.bytes[versionAt:]), versionAt: versionAt,
		})
		at = end
	}
	return parts
}

// event gives the record of the users topic that the part came from.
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

// storedWatch is a watch as its subject's hash holds it.
type storedWatch struct {
	Ref
	bytes string
}

func (c *Catalog) eachStoredWatch(ctx context.Context, visit func([]storedWatch) error) error {
	return c.scanIDs(ctx, recordsKey, func(subjectIDs []uint64) error {
		for cursors := make([]uint64, len(subjectIDs)); len(subjectIDs) > 0; {
			pipe, replies := c.redis.Pipeline(), make([]*redis.ScanCmd, len(subjectIDs))
			for i, id := range subjectIDs {
				replies[i] = pipe.HScan(ctx, recordsKey(id), cursors[i], "", MaxPage)
			}
			if _, err := pipe.Exec(ctx); err != nil {
				return fmt.Errorf("reading watches: %w", err)
			}
			var watches []storedWatch
			var unfinished, next []uint64
			for i, id := range subjectIDs {
				pairs, cursor := replies[i].Val()
				for ; len(pairs) > 0; pairs = pairs[2:] {
					ref := Ref{SubjectID: id, WatchID: ident.Unpack(pairs[0], 0)}
					watches = append(watches, storedWatch{Ref: ref, bytes: pairs[1]})
				}
				if cursor != 0 {
					unfinished, next = append(unfinished, id), append(next, cursor)
				}
			}
			if err := visit(watches); err != nil {
				return err
			}
			subjectIDs, cursors = unfinished, next
		}
		return nil
	})
}

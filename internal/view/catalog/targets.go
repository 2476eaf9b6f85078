package catalog

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/watchlist"
	"github.com/pricetide/pricetide/internal/flights/fare"
)

// MaxPage is the most entries or watches that one page holds.
const MaxPage = 10_000

// Flags say which optional fields follow them in a member, in this order. What is left after those is its dates.
const (
	flagBackInStock = 1 << iota
	flagCurrency
	flagExpiry
	flagBetterClass
)

const (
	idSize       = 8
	currencySize = 3
	// plainMemberSize is that of a member with no optional field, which has no flags either.
	plainMemberSize = 3 * idSize
)

// memberOf spells an entry so that byte order is the order of target, then watch id.
// A score could not do: it holds 53 bits, and gives no cursor among equal targets.
func memberOf(e watchlist.Entry) []byte {
	member := append([]byte(ident.Pack(uint64(e.Target), e.WatchID, e.UserID)), 0)
	if e.BackInStock {
		member[plainMemberSize] |= flagBackInStock
	}
	if e.Currency != "" {
		member[plainMemberSize] |= flagCurrency
		member = append(member, e.Currency...)
	}
	if e.ExpiresAtMs != 0 {
		member[plainMemberSize] |= flagExpiry
		member = appendUint48(member, e.ExpiresAtMs)
	}
	if e.BetterClass {
		member[plainMemberSize] |= flagBetterClass
	}
	if member[plainMemberSize] == 0 && e.Dates == "" {
		return member[:plainMemberSize]
	}
	return append(member, e.Dates...)
}

func parseMember(member string) watchlist.Entry {
	entry := watchlist.Entry{Target: int64(ident.Unpack(member, 0)), WatchID: ident.Unpack(member, 1), UserID: ident.Unpack(member, 2)}
	if len(member) == plainMemberSize {
		return entry
	}
	flags, rest := member[plainMemberSize], member[plainMemberSize+1:]
	entry.BackInStock = flags&flagBackInStock != 0
	if flags&flagCurrency != 0 {
		entry.Currency, rest = rest[:currencySize], rest[currencySize:]
	}
	if flags&flagExpiry != 0 {
		entry.ExpiresAtMs, rest = uint48(rest), rest[uint48Size:]
	}
	entry.Dates, entry.BetterClass = fare.Ranges(rest), flags&flagBetterClass != 0
	return entry
}

// Span is a stretch of one subject's entries.
type Span struct {
	SubjectID uint64
	// From and To are targets, inclusive.
	From, To int64
	// After is the Next of the page before, if any.
	After string
	// Limit is the size of a page. Zero, or more than MaxPage, means MaxPage.
	Limit int
}

// Page is some of a span's entries, lowest target first.
type Page struct {
	Entries []watchlist.Entry
	// Next is empty on the last page. It holds raw bytes, not text.
	Next string
}

func (s Span) bounds() (low, high string) {
	from := ident.Pack(uint64(max(s.From, 0)))
	low = "[" + from
	if s.After >= from {
		low = "(" + s.After
	}
	return low, string(binary.BigEndian.AppendUint64([]byte("("), uint64(max(s.To, -1))+1))
}

func pageSize(limit int) int {
	if limit <= 0 {
		return MaxPage
	}
	return min(limit, MaxPage)
}

// CountTargets counts the entries of each span, whatever its Limit, in one round trip.
func (c *Catalog) CountTargets(ctx context.Context, spans []Span) ([]int, error) {
	replies := make([]*redis.IntCmd, len(spans))
	err := c.pipelined(ctx, func(pipe redis.Pipeliner) {
		for i, span := range spans {
			low, high := span.bounds()
			replies[i] = pipe.ZLexCount(ctx, targetsKey(span.SubjectID), low, high)
		}
	})
	if err != nil {
		return nil, fmt.Errorf("counting targets: %w", err)
	}
	counts := make([]int, len(spans))
	for i, reply := range replies {
		counts[i] = int(reply.Val())
	}
	return counts, nil
}

// Targets reads one page of each span, in one round trip.
func (c *Catalog) Targets(ctx context.Context, spans []Span) ([]Page, error) {
	replies := make([]*redis.StringSliceCmd, len(spans))
	err := c.pipelined(ctx, func(pipe redis.Pipeliner) {
		for i, span := range spans {
			low, high := span.bounds()
			replies[i] = pipe.ZRangeArgs(ctx, redis.ZRangeArgs{
				Key: targetsKey(span.SubjectID), ByLex: true, Start: low, Stop: high, Count: int64(pageSize(span.Limit)) + 1,
			})
		}
	})
	if err != nil {
		return nil, fmt.Errorf("reading targets: %w", err)
	}
	pages := make([]Page, len(spans))
	for i, reply := range replies {
		members, page := reply.Val(), &pages[i]
		if size := pageSize(spans[i].Limit); len(members) > size {
			members, page.Next = members[:size], members[size-1]
		}
		page.Entries = make([]watchlist.Entry, len(members))
		for j, member := range members {
			page.Entries[j] = parseMember(member)
		}
	}
	return pages, nil
}

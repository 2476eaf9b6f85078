package catalog

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/view/watchlist"
)

// MaxPage is the most entries or watches that one page holds.
const MaxPage = 10_000

// TargetRange selects the entries of a subject's active watches whose targets are within a range.
type TargetRange struct {
	SubjectID uint64
	// From and To are the lowest and the highest target, inclusive.
	From, To int64
	// After is the Next of the page before, if any.
	After string
	// Limit is the size of a page. Zero, or more than MaxPage, means MaxPage.
	Limit int
}

// TargetPage is some of a span's entries, lowest target first.
type TargetPage struct {
	Entries []watchlist.Entry
	// Next is empty on the last page. It holds raw bytes, not text.
	Next string
}

// bounds returns the span as the limits of a Redis range by member, where "[" includes a limit and "(" excludes it.
func (s TargetRange) bounds() (low, high string) {
	from := ident.Pack(uint64(max(s.From, 0)))
	low = "[" + from
	if s.After >= from {
		low = "(" + s.After
	}
	end := uint64(max(s.To, -1)) + 1 // A negative To wraps around to 0, which selects nothing.
	return low, "(" + ident.Pack(end)
}

func pageSize(limit int) int {
	if limit <= 0 {
		return MaxPage
	}
	return min(limit, MaxPage)
}

// CountTargets counts the entries of each span, whatever its Limit, in one round trip.
func (c *Catalog) CountTargets(ctx context.Context, spans []TargetRange) ([]int, error) {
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
func (c *Catalog) Targets(ctx context.Context, spans []TargetRange) ([]TargetPage, error) {
	replies := make([]*redis.StringSliceCmd, len(spans))
	err := c.pipelined(ctx, func(pipe redis.Pipeliner) {
		for i, span := range spans {
			low, high := span.bounds()
			replies[i] = pipe.ZRangeArgs(ctx, redis.ZRangeArgs{
				Key:   targetsKey(span.SubjectID),
				ByLex: true,
				Start: low,
				Stop:  high,
				Count: int64(pageSize(span.Limit)) + 1, // One more shows whether another page follows.
			})
		}
	})
	if err != nil {
		return nil, fmt.Errorf("reading targets: %w", err)
	}
	pages := make([]TargetPage, len(spans))
	for i, reply := range replies {
		members := reply.Val()
		page := &pages[i]
		if size := pageSize(spans[i].Limit); len(members) > size {
			members = members[:size]
			page.Next = members[size-1]
		}
		page.Entries = make([]watchlist.Entry, len(members))
		for j, member := range members {
			page.Entries[j] = decodeEntry(member)
		}
	}
	return pages, nil
}

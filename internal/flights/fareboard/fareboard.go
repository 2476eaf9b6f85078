// Package fareboard ranks the coming fares of a route, and picks the cheapest within a watch's dates.
package fareboard

import (
	"cmp"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/flights/fare"
)

// FareLife is how long a fare may go unseen and still fire a watch. An unchanged one is reported once a day.
const FareLife = 48 * time.Hour

// HasDeparted reports whether a fare can no longer be flown.
func HasDeparted(days []fare.Day, now time.Time) bool { return !now.Before(fare.End(days[0])) }

func isRecent(slot *state.BoardFare, now time.Time) bool {
	return now.UnixMilli()-slot.GetSeenAtMs() <= FareLife.Milliseconds()
}

// IsLive reports whether a fare may fire a watch: it is confirmed, and was seen lately.
func IsLive(slot *state.BoardFare, now time.Time) bool {
	return slot.GetConfirmed() && isRecent(slot, now)
}

// Pick is what a board holds within one watch's dates and currency. Amounts are zero where there is none.
type Pick struct {
	// Best is the cheapest fare that may fire a watch, and Shown the cheapest of all. Either may be nil.
	Best, Shown *state.BoardFare
	// NextMinor is the cheapest that may fire after Best; PendingMinor, the cheapest that waits to be confirmed.
	NextMinor, PendingMinor int64
}

// Ranking is a board in order of price. It finds each set of dates once, however many watches share it.
type Ranking struct {
	currency        string
	now             time.Time
	priced, pending []*state.BoardFare
	picks           map[pickKey]*Pick
}

type pickKey struct {
	dates    fare.Ranges
	currency string
}

// Rank takes a board, which may be nil, as it is at a time.
func Rank(board *state.Board, now time.Time) *Ranking {
	r := &Ranking{currency: board.GetCurrency(), now: now, picks: map[pickKey]*Pick{}}
	for _, slot := range board.GetFares() {
		if HasDeparted(slot.GetDays(), now) {
			continue
		}
		if slot.GetMinor() != 0 {
			r.priced = append(r.priced, slot)
		}
		if slot.GetPendingMinor() != 0 {
			r.pending = append(r.pending, slot)
		}
	}
	slices.SortFunc(r.priced, func(a, b *state.BoardFare) int {
		return cmp.Or(cmp.Compare(a.GetMinor(), b.GetMinor()), slices.Compare(a.GetDays(), b.GetDays()))
	})
	slices.SortFunc(r.pending, func(a, b *state.BoardFare) int { return cmp.Compare(a.GetPendingMinor(), b.GetPendingMinor()) })
	return r
}

// Pick looks within some dates. An empty currency is the board's own.
func (r *Ranking) Pick(dates fare.Ranges, currency string) *Pick {
	key := pickKey{dates, cmp.Or(currency, r.currency)}
	if r.picks[key] == nil {
		r.picks[key] = r.find(func(slot *state.BoardFare) bool {
			return dates.Covers(slot.GetDays()) && slot.GetCurrency() == key.currency
		})
	}
	return r.picks[key]
}

func (r *Ranking) find(isWithin func(*state.BoardFare) bool) *Pick {
	pick := &Pick{}
	if at := slices.IndexFunc(r.pending, isWithin); at >= 0 {
		pick.PendingMinor = r.pending[at].GetPendingMinor()
	}
	for _, slot := range r.priced {
		if !isWithin(slot) {
			continue
		}
		// A fare that has long gone unseen is shown only for want of another.
		if pick.Shown == nil || (!isRecent(pick.Shown, r.now) && isRecent(slot, r.now)) {
			pick.Shown = slot
		}
		switch {
		case !IsLive(slot, r.now):
		case pick.Best == nil:
			pick.Best = slot
		default:
			pick.NextMinor = slot.GetMinor()
			return pick
		}
	}
	return pick
}

// Within gives the ids of the priced fares within some dates and a currency.
func (r *Ranking) Within(dates fare.Ranges, currency string) (ids []uint64) {
	for _, slot := range r.priced {
		if dates.Covers(slot.GetDays()) && slot.GetCurrency() == currency {
			ids = append(ids, slot.GetItemId())
		}
	}
	return ids
}

package match

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/fare"
	"github.com/pricetide/pricetide/internal/state"
	"github.com/pricetide/pricetide/schemas"
)

// FareLife is how long a fare may go unseen and still fire a watch. An unchanged one is reported once a day.
const FareLife = 48 * time.Hour

// HasDeparted reports whether a fare can no longer be flown.
func HasDeparted(days []fare.Day, now time.Time) bool { return !now.Before(fare.End(days[0])) }

// Post brings a fare's slot into line with its standing, after a verdict or, with a nil price, an import.
// If that can alter a watch's cheapest fare, it gives a copy that has the lower of the old and new price.
func Post(board *state.Board, item *schemas.Item, standing *state.Standing, price *schemas.Price, now time.Time) *state.Slot {
	at, found := slices.BinarySearchFunc(board.GetSlots(), item.GetId(), func(slot *state.Slot, id uint64) int { return cmp.Compare(slot.GetItemId(), id) })
	if !found {
		flight := item.GetFlight()
		board.Slots = slices.Insert(board.Slots, at, &state.Slot{ItemId: item.GetId(), Days: flight.GetDays(), Currency: flight.GetCurrency()})
		board.Currency = cmp.Or(board.GetCurrency(), flight.GetCurrency())
	}
	slot, quote := board.Slots[at], standing.GetCurrent()
	oldMinor, couldFire := slot.GetMinor(), isLive(slot, now)
	slot.Minor, slot.Firm, slot.PendingMinor = quote.GetOffer().GetPrice().GetMinor(), canFire(standing), 0
	slot.SeenAtMs = max(quote.GetSinceMs(), standing.GetSeenAtMs())
	if verdict := price.GetVerdict(); verdict == schemas.Verdict_VERDICT_HELD || verdict == schemas.Verdict_VERDICT_UNCONFIRMED {
		if whyUntellable(price.GetOffer()) == "" {
			slot.PendingMinor = price.GetOffer().GetPrice().GetMinor()
		}
	}
	isNew := price.GetVerdict() == schemas.Verdict_VERDICT_ACCEPTED
	if canNow := isLive(slot, now); (!canNow && oldMinor == 0) || (!isNew && canNow == couldFire && slot.GetMinor() == oldMinor) {
		return nil
	}
	lower := min(cmp.Or(oldMinor, slot.GetMinor()), cmp.Or(slot.GetMinor(), oldMinor))
	return &state.Slot{ItemId: slot.GetItemId(), Days: slot.GetDays(), Currency: slot.GetCurrency(), Minor: lower}
}

// Prune takes departed fares off a board. It gives their ids, and when the next one departs, or zero.
func Prune(board *state.Board, now time.Time) (departed []uint64, next time.Time) {
	board.Slots = slices.DeleteFunc(board.Slots, func(slot *state.Slot) bool {
		if HasDeparted(slot.GetDays(), now) {
			departed = append(departed, slot.GetItemId())
			return true
		}
		if end := fare.End(slot.GetDays()[0]); next.IsZero() || end.Before(next) {
			next = end
		}
		return false
	})
	return departed, next
}

func isRecent(slot *state.Slot, now time.Time) bool {
	return now.UnixMilli()-slot.GetSeenAtMs() <= FareLife.Milliseconds()
}

func isLive(slot *state.Slot, now time.Time) bool { return slot.GetFirm() && isRecent(slot, now) }

// Pick is what a board holds within one watch's dates and currency. Amounts are zero where there is none.
type Pick struct {
	// Best is the cheapest fare that may fire a watch, and Shown the cheapest of all. Either may be nil.
	Best, Shown *state.Slot
	// nextMinor is the cheapest that may fire after Best; pendingMinor, the cheapest that waits to be confirmed.
	nextMinor, pendingMinor int64
}

// Ranking is a board in order of price. It finds each set of dates once, however many watches share it.
type Ranking struct {
	currency        string
	now             time.Time
	priced, pending []*state.Slot
	picks           map[pickKey]*Pick
}

type pickKey struct {
	dates    fare.Ranges
	currency string
}

// Rank takes a board, which may be nil, as it is at a time.
func Rank(board *state.Board, now time.Time) *Ranking {
	r := &Ranking{currency: board.GetCurrency(), now: now, picks: map[pickKey]*Pick{}}
	for _, slot := range board.GetSlots() {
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
	slices.SortFunc(r.priced, func(a, b *state.Slot) int {
		return cmp.Or(cmp.Compare(a.GetMinor(), b.GetMinor()), slices.Compare(a.GetDays(), b.GetDays()))
	})
	slices.SortFunc(r.pending, func(a, b *state.Slot) int { return cmp.Compare(a.GetPendingMinor(), b.GetPendingMinor()) })
	return r
}

// Pick looks within some dates. An empty currency is the board's own.
func (r *Ranking) Pick(dates fare.Ranges, currency string) *Pick {
	key := pickKey{dates, cmp.Or(currency, r.currency)}
	if r.picks[key] == nil {
		r.picks[key] = r.find(func(slot *state.Slot) bool { return dates.Covers(slot.GetDays()) && slot.GetCurrency() == key.currency })
	}
	return r.picks[key]
}

func (r *Ranking) find(isWithin func(*state.Slot) bool) *Pick {
	pick := &Pick{}
	if at := slices.IndexFunc(r.pending, isWithin); at >= 0 {
		pick.pendingMinor = r.pending[at].GetPendingMinor()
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
		case !isLive(slot, r.now):
		case pick.Best == nil:
			pick.Best = slot
		default:
			pick.nextMinor = slot.GetMinor()
			return pick
		}
	}
	return pick
}

// ChangedTargets gives the range of targets that some changed fares can fire or re-arm.
func (r Rules) ChangedTargets(changed []*state.Slot) (from int64) {
	for _, slot := range changed {
		price := &schemas.Money{Minor: slot.GetMinor(), Currency: slot.GetCurrency()}
		lowest := int64(float64(price.TenThousandths()) / (1 + r.RearmPercent/100))
		from = min(cmp.Or(from, lowest), lowest)
	}
	return from
}

// NotePeak remembers how dear a watch's cheapest fare has been since it was told, and reports whether that is news.
// No one fare's history can say: the watch re-arms only when all its dates are dear at once.
func NotePeak(told *state.Told, pick *Pick) bool {
	last := lastTelling(told, pick.Shown.GetCurrency())
	// While a cheaper fare waits to be confirmed, the one that is shown may not be the cheapest.
	cheapest := min(pick.Shown.GetMinor(), cmp.Or(pick.pendingMinor, math.MaxInt64))
	if last == nil || cheapest <= max(last.GetPeakMinor(), last.GetPrice().GetMinor()) {
		return false
	}
	last.PeakMinor = cheapest
	return true
}

// whyUntellable gives the reason that an offer fires no watch, whatever its price, or nothing.
func whyUntellable(offer *schemas.Offer) string {
	switch {
	case !offer.Buyable():
		return ReasonSoldOut
	case offer.GetFare().GetSeatsLeft() == 1:
		return ReasonLastSeat
	case offer.GetFare().GetStale():
		return ReasonStaleFare
	default:
		return ""
	}
}

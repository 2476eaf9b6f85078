package match

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/internal/flights/fareboard"
	"github.com/pricetide/pricetide/schemas"
)

// UpdateBoard brings a fare's slot into line with its standing, after a verdict or, with a nil price, an import.
// If that can alter a watch's cheapest fare, it gives a copy that has the lower of the old and new price.
func UpdateBoard(board *state.Board, item *schemas.Item, standing *state.ItemPrice, price *schemas.Price, now time.Time) *state.BoardFare {
	at, found := slices.BinarySearchFunc(board.GetFares(), item.GetId(), func(slot *state.BoardFare, id uint64) int { return cmp.Compare(slot.GetItemId(), id) })
	if !found {
		flight := item.GetFlight()
		board.Fares = slices.Insert(board.Fares, at, &state.BoardFare{ItemId: item.GetId(), Days: flight.GetDays(), Currency: flight.GetCurrency()})
		board.Currency = cmp.Or(board.GetCurrency(), flight.GetCurrency())
	}
	slot, quote := board.Fares[at], standing.GetCurrent()
	oldMinor, couldFire := slot.GetMinor(), fareboard.IsLive(slot, now)
	slot.Minor, slot.Confirmed, slot.PendingMinor = quote.GetOffer().GetPrice().GetMinor(), canFire(standing), 0
	slot.SeenAtMs = max(quote.GetSinceMs(), standing.GetSeenAtMs())
	if verdict := price.GetVerdict(); verdict == schemas.Verdict_VERDICT_HELD || verdict == schemas.Verdict_VERDICT_UNCONFIRMED {
		if whyUntellable(price.GetOffer()) == "" {
			slot.PendingMinor = price.GetOffer().GetPrice().GetMinor()
		}
	}
	isNew := price.GetVerdict() == schemas.Verdict_VERDICT_ACCEPTED
	if canNow := fareboard.IsLive(slot, now); (!canNow && oldMinor == 0) || (!isNew && canNow == couldFire && slot.GetMinor() == oldMinor) {
		return nil
	}
	lower := min(cmp.Or(oldMinor, slot.GetMinor()), cmp.Or(slot.GetMinor(), oldMinor))
	return &state.BoardFare{ItemId: slot.GetItemId(), Days: slot.GetDays(), Currency: slot.GetCurrency(), Minor: lower}
}

// Prune takes departed fares off a board. It gives their ids, and when the next one departs, or zero.
func Prune(board *state.Board, now time.Time) (departed []uint64, next time.Time) {
	board.Fares = slices.DeleteFunc(board.Fares, func(slot *state.BoardFare) bool {
		if fareboard.HasDeparted(slot.GetDays(), now) {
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

// ChangedTargets gives the range of targets that some changed fares can fire or re-arm.
func (r Rules) ChangedTargets(changed []*state.BoardFare) (from int64) {
	for _, slot := range changed {
		price := &schemas.Money{Minor: slot.GetMinor(), Currency: slot.GetCurrency()}
		lowest := int64(float64(price.TenThousandths()) / (1 + r.RearmPercent/100))
		from = min(cmp.Or(from, lowest), lowest)
	}
	return from
}

// NotePeak remembers how dear a watch's cheapest fare has been since it was told, and reports whether that is news.
// No one fare's history can say: the watch re-arms only when all its dates are dear at once.
func NotePeak(told *state.AlertLog, pick *fareboard.Pick) bool {
	last := lastTelling(told, pick.Shown.GetCurrency())
	// While a cheaper fare waits to be confirmed, the one that is shown may not be the cheapest.
	cheapest := min(pick.Shown.GetMinor(), cmp.Or(pick.PendingMinor, math.MaxInt64))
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

package match

import (
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/base/watchlist"
	"github.com/pricetide/pricetide/internal/flights/fareboard"
	"github.com/pricetide/pricetide/schemas"
)

// NextScan gives the walk over a product's watches that an effect calls for, or nil. It replaces the one under way, which may be nil.
func (e Effect) NextScan(under *state.WatchScan) *state.WatchScan {
	if !e.Match {
		return nil
	}
	return &state.WatchScan{CatchUp: e.CatchUp || under != nil}
}

// ApplyFare is Apply and Walk for a fare, whose route's board it keeps up to date. IsSilent says that
// the price tells nobody, and now has the reason.
func (r Rules) ApplyFare(
	board *state.Board, standing *state.ItemPrice, price *schemas.Price, under *state.WatchScan, now time.Time,
) (walk *state.WatchScan, isSilent bool) {
	effect := r.Apply(standing, price)
	if changed := UpdateBoard(board, price.GetItem(), standing, price, now); changed != nil {
		// Those that a walk under way has yet to reach may hold watches younger than its news.
		isOld := effect.CatchUp || price.GetVerdict() != schemas.Verdict_VERDICT_ACCEPTED || under.GetCatchUp() || len(under.GetAfter()) > 0
		walk = &state.WatchScan{CatchUp: isOld, Changed: mergeChanged(under.GetChanged(), changed)}
	}
	// Every fare is held or unconfirmed at first, on every date, which is not worth a word to each watch.
	waits := price.GetVerdict() == schemas.Verdict_VERDICT_HELD || price.GetVerdict() == schemas.Verdict_VERDICT_UNCONFIRMED
	return walk, !waits && slices.Contains(effect.Explain, price)
}

func mergeChanged(all []*state.BoardFare, changed *state.BoardFare) []*state.BoardFare {
	for _, slot := range all {
		if slot.GetItemId() == changed.GetItemId() {
			slot.Minor = min(slot.GetMinor(), changed.GetMinor())
			return all
		}
	}
	return append(all, changed)
}

// ScanTargets gives the range of targets that a walk covers; ok is false if there is none. A route has no standing.
func (r Rules) ScanTargets(walk *state.WatchScan, standing *state.ItemPrice) (from, to int64, ok bool) {
	switch {
	case walk.GetExplain() != nil:
		from, to = ExplainTargets(walk.GetExplain())
		return from, to, true
	case len(walk.GetChanged()) > 0:
		return r.ChangedTargets(walk.GetChanged()), watchlist.NoTarget, true
	default:
		return Targets(standing, walk.GetCatchUp())
	}
}

// Visit is what a walk does with a watch that it comes to.
type Visit int

// The visits.
const (
	// Pass is for a flight watch on none of whose dates a fare changed.
	Pass Visit = iota
	// DecideAsNews is for a watch that was there when the price was decided.
	DecideAsNews
	// DecideAsBefore is for a flight watch whose best fare is as it was: that can meet a target, but is no drop.
	DecideAsBefore
	// LookUp is for a watch that may be younger than the news, which only the whole watch says.
	LookUp
)

// VisitOf gives what a walk does with a watch. Only for a flight watch is pick called.
func VisitOf(walk *state.WatchScan, watch watchlist.Entry, pick func() *fareboard.Pick) Visit {
	hasChanged := func(is func(*state.BoardFare) bool) bool { return slices.ContainsFunc(walk.GetChanged(), is) }
	isFlight := watch.Dates != ""
	switch {
	case isFlight && !hasChanged(func(slot *state.BoardFare) bool { return watch.Dates.Covers(slot.GetDays()) }):
		return Pass
	case isFlight && !hasChanged(func(slot *state.BoardFare) bool { return slot.GetItemId() == pick().Best.GetItemId() }):
		return DecideAsBefore
	case walk.GetCatchUp() && (watch.Target == watchlist.NoTarget || watch.BackInStock || watch.BetterClass):
		return LookUp
	default:
		return DecideAsNews
	}
}

var (
	dropKinds    = []schemas.AlertKind{schemas.AlertKind_ALERT_KIND_PRICE_DROP}
	restockKinds = []schemas.AlertKind{schemas.AlertKind_ALERT_KIND_PRICE_DROP, schemas.AlertKind_ALERT_KIND_BACK_IN_STOCK}
	upgradeKinds = []schemas.AlertKind{schemas.AlertKind_ALERT_KIND_PRICE_DROP, schemas.AlertKind_ALERT_KIND_BETTER_CLASS}
	failureKinds = []schemas.AlertKind{schemas.AlertKind_ALERT_KIND_WATCH_FAILING}
)

// KindsOf gives the kinds of alert that a watch could get now. The result is shared.
func KindsOf(watch watchlist.Entry, standing *state.ItemPrice) []schemas.AlertKind {
	switch {
	case standing.GetOutage() != nil:
		return failureKinds
	case watch.BackInStock:
		return restockKinds
	case watch.BetterClass:
		return upgradeKinds
	default:
		return dropKinds
	}
}

package guard

import (
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/schemas"
)

// Judge is the guard of one store. Its methods do no I/O: they change its state and add to Out.
//
// Feed it events by Change, Check and Command. Then load the items that ToReview
// names, and call Settle. Without events, do the same at WakeAt.
type Judge struct {
	Rules    Rules
	Name     string
	Health   *state.StoreHealth
	Evidence *state.Evidence
	// Items must hold the state, if there is any, of each item that an event or ToReview names.
	// Only a settled item may be left out, for a routine check.
	Items map[uint64]*state.GuardItem
	// Polled is how many of the store's items the scheduler checks.
	Polled int
	// Now times what is done to the store. Readings are judged by their own times.
	Now time.Time
	Out Output

	// size is how many items could be checked in the way that the event in hand was.
	size int
	// apart is set if the event in hand is of a fare, or of an item that a user's selector reads.
	// Such an item is guarded like any other, but says nothing about its store's parser.
	apart bool
}

// Output is what the caller must carry out.
type Output struct {
	Prices []*schemas.Price
	Events []*schemas.StoreEvent
	// Rechecks are checks to put first in the store's queue.
	Rechecks []Recheck
	// Probe is how many items, picked at random, to check now.
	Probe int
	// Sweep asks for all of the store's items to be checked, as soon as its budget allows.
	Sweep bool
	// Edited lists the items whose state changed; an id may repeat.
	Edited []uint64
}

// Recheck asks for a check that begins at or after a time.
type Recheck struct {
	ItemID uint64
	// URL is empty if only the id is at hand.
	URL string
	// Flight is set for a fare.
	Flight *schemas.Flight
	At     time.Time
}

// HandleChange judges a reading that differs from the item's last.
func (s *Judge) HandleChange(change *schemas.Change) {
	observation := change.GetObservation()
	seen := &state.Reading{Offer: observation.GetOffer(), AtMs: observation.GetObservedAtMs(), Source: observation.GetSource()}
	id := observation.GetItem().GetId()
	item := s.Items[id]
	s.apart = isApart(observation.GetItem())
	if item == nil {
		item = &state.GuardItem{Item: observation.GetItem(), AfterSoldOut: change.GetAfterSoldOut()}
		s.Items[id] = item
		if !s.apart {
			s.Health.Items++
		}
	}
	if !change.GetLate() {
		s.followClock(item, seen.GetAtMs(), seen.GetSource(), change.GetClockSteppedBack())
	}
	s.begin(item, seen.GetSource(), seen.GetAtMs())
	switch {
	case change.GetLate():
		s.late(item, seen, change.GetLastPricedAtMs())
	case seen.GetAtMs() > item.GetChangedAtMs(): // Otherwise an upstream stage has rewound.
		item.Item = observation.GetItem()
		s.retractSharedMisread(item)
		s.retractBounce(item, seen)
		noteLasting(item, seen, change)
		s.noteFall(seen.GetSource(), isFallOf(item, seen.GetOffer()))
		s.acceptRise(item, change.GetLastPricedAtMs())
		s.Rules.expireDip(item, seen, change.GetLastPricedAtMs())
		s.sight(item, seen)
	}
	s.edit(item)
}

// HandleCheck takes in a check that found no change. It may confirm a price, and is evidence about the store.
func (s *Judge) HandleCheck(check *schemas.Check) {
	item, at := s.Items[check.GetItemId()], check.GetObservedAtMs()
	if at < check.GetLastPricedAtMs() {
		return
	}
	knownAtMs := check.GetLastPricedAtMs()
	if check.GetClockSteppedBack() && s.followClock(item, at, check.GetSource(), true) {
		knownAtMs = 0 // So that the price is reported as standing, which tells the match stage of the step.
	}
	if at < item.GetChangedAtMs() {
		return
	}
	s.apart = check.GetSelected() || s.Name == fare.Store || isApart(item.GetItem())
	s.begin(item, check.GetSource(), at)
	switch {
	case item == nil && IsRoutine(check):
		s.noteFall(check.GetSource(), false)
		s.observe(check.GetItemId(), at, nil, nil)
	case item == nil: // It has never had a price, so it says nothing about the parser.
	case !check.GetStatus().Succeeded():
		s.fail(item, check)
	case item.GetHeld() != nil && item.GetHoldState() == state.HoldState_HOLD_STATE_DISCARDED:
		s.sight(item, &state.Reading{Offer: item.GetHeld().GetOffer(), AtMs: at, Source: check.GetSource()})
		s.edit(item)
	default:
		s.seeAgain(item, check, knownAtMs)
	}
}

// HandleCommand carries out an operator's order.
func (s *Judge) HandleCommand(command *schemas.StoreCommand) {
	switch {
	case command.GetAction() == schemas.StoreAction_STORE_ACTION_PAUSE && IsPausedByOperator(s.Health):
	case command.GetAction() == schemas.StoreAction_STORE_ACTION_PAUSE:
		s.pause(&state.Pause{Reason: ReasonOperator, Detail: command.GetNote()})
	case command.GetAction() != schemas.StoreAction_STORE_ACTION_RESUME || !s.paused():
	case command.GetAccept():
		s.resume(state.PauseEnding_PAUSE_ENDING_ACCEPT, "An operator accepted the quarantined prices. "+command.GetNote())
	default:
		s.resume(state.PauseEnding_PAUSE_ENDING_DISCARD, "An operator discarded the quarantined prices. "+command.GetNote())
	}
}

// MaxReview is how many of a store's items are looked at again at a time, after a pause begins or ends.
const MaxReview = 2_000

// ToReview takes up to limit items that need another look, for Settle.
func (s *Judge) ToReview(limit int) []uint64 {
	evidence := s.Evidence
	if len(evidence.GetReview()) == 0 {
		evidence.Review, evidence.Awaiting = evidence.GetAwaiting(), nil
	}
	count := min(limit, len(evidence.GetReview()))
	ids := evidence.Review[:count:count]
	evidence.Review = evidence.Review[count:]
	return ids
}

// Review looks at the items that ToReview gave, and does what is due by the clock.
func (s *Judge) Review(review []uint64) {
	for _, id := range review {
		if item := s.Items[id]; item != nil {
			s.apart, s.size = isApart(item.GetItem()), s.sizeFor(pendingOf(item).GetSource())
			s.review(item)
			s.edit(item)
		}
	}
	s.endIfForsaken()
	if s.paused() {
		s.tellOperator()
		s.probeSuspects()
		// An item is listed at every reading, and a pause may last for days.
		slices.Sort(s.Evidence.Quarantined)
		s.Evidence.Quarantined = slices.Compact(s.Evidence.Quarantined)
	}
}

// WakeAt gives the time at which the store needs to be settled again, or zero.
func (s *Judge) WakeAt() time.Time {
	nextProbe := time.UnixMilli(s.Evidence.GetProbedAtMs()).Add(s.Rules.probeEvery())
	switch pause := s.Health.GetPause(); {
	case len(s.Evidence.GetReview()) > 0, pause == nil && s.Evidence.GetHasQuarantineTable():
		return s.Now
	case len(s.Evidence.GetAwaiting()) > 0:
		return s.Now.Add(s.Rules.lookEvery())
	case pause.GetPattern() != nil && s.Polled > 0:
		return nextProbe
	case pause != nil:
		return time.UnixMilli(pause.GetNotifiedAtMs()).Add(remindEvery)
	default:
		return time.Time{}
	}
}

// begin comes before any work on an item, which may be nil.
func (s *Judge) begin(item *state.GuardItem, source schemas.Source, atMs int64) {
	s.followStoreClock(atMs, source)
	if !s.apart {
		s.Health.CheckedAtMs = max(s.Health.GetCheckedAtMs(), atMs)
	}
	s.size = s.sizeFor(source)
	// The review after a long pause takes several batches, and may not have reached this item.
	if item.GetHeld() != nil && item.GetHoldState() == state.HoldState_HOLD_STATE_QUARANTINED && !s.paused() {
		s.endQuarantine(item)
		s.edit(item)
	}
}

func (s *Judge) sizeFor(source schemas.Source) int {
	if isPolled(source) && s.Polled > 0 {
		return s.readable()
	}
	return int(s.Health.GetItems())
}

func (s *Judge) edit(item *state.GuardItem) {
	s.Out.Edited = append(s.Out.Edited, item.GetItem().GetId())
}

func (s *Judge) emit(item *state.GuardItem, seen *state.Reading, verdict schemas.Verdict, reason string) {
	price := &schemas.Price{
		Item: item.GetItem(), ObservedAtMs: seen.GetAtMs(), Offer: seen.GetOffer(), Source: seen.GetSource(),
		Verdict: verdict, Reason: reason, DecidedAtMs: s.Now.UnixMilli(), ClockShiftMs: item.GetClockShiftMs(),
	}
	against := firmOf(item)
	if item.GetAccepted() == seen {
		against = item.GetPrevious()
		price.AfterFleeting, price.AfterSoldOut = against.GetTransientUntilMs() != 0, item.GetAfterSoldOut()
		price.MayBeError = mayBeError(item, seen)
	}
	if verdict != schemas.Verdict_VERDICT_STANDING && reason != ReasonLate && isComparable(against.GetOffer(), seen.GetOffer()) {
		price.PreviousPrice = against.GetOffer().GetPrice()
	}
	s.Out.Prices = append(s.Out.Prices, price)
}

// recheck does nothing for a pushed reading, which waits for the next push.
func (s *Judge) recheck(item *state.GuardItem, seen *state.Reading, atMs int64) {
	if isPolled(seen.GetSource()) {
		named := item.GetItem()
		s.Out.Rechecks = append(s.Out.Rechecks, Recheck{ItemID: named.GetId(), URL: named.GetUrl(), Flight: named.GetFlight(), At: time.UnixMilli(atMs)})
	}
}

// CountsForStore reports whether an item is among those that its store's health counts.
func CountsForStore(item *schemas.Item) bool { return !isApart(item) }

func isApart(item *schemas.Item) bool { return item.GetSelector() != "" || item.GetFlight() != nil }

func isPolled(source schemas.Source) bool {
	return source != schemas.Source_SOURCE_PUSH && source != schemas.Source_SOURCE_UNSPECIFIED
}

func minorOf(seen *state.Reading) int64 { return seen.GetOffer().GetPrice().GetMinor() }

func isComparable(old, offer *schemas.Offer) bool {
	return old != nil && old.GetPrice().GetCurrency() == offer.GetPrice().GetCurrency() && old.GetSeller() == offer.GetSeller()
}

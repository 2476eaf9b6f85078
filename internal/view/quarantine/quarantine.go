// Package quarantine tells an operator what is at stake in a paused store: how many
// prices are set aside, and how many people would hear of them if they were accepted.
package quarantine

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/base/watchlist"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/pipeline"
)

// limit is the most items, and the most watches, that one count reads.
const limit = 10_000

// Tally is what accepting a store's quarantined prices would do.
type Tally struct {
	Prices        int  `json:"quarantined_prices"`
	PricesAtLeast bool `json:"quarantined_prices_at_least" doc:"The count stopped at 10,000 items, so there may be more."`
	People        int  `json:"people_to_tell" doc:"Users with an active watch that a quarantined price would fire, if it were accepted."`
	PeopleAtLeast bool `json:"people_to_tell_at_least" doc:"The count stopped at 10,000 items or watches, so there may be more."`
}

// PricesInWords gives, for instance, "at least 10000 prices".
func (t Tally) PricesInWords() string { return inWords(t.Prices, t.PricesAtLeast, "price", "prices") }

// PeopleInWords gives, for instance, "1 person".
func (t Tally) PeopleInWords() string { return inWords(t.People, t.PeopleAtLeast, "person", "people") }

// InWords gives a tally as a sentence.
func (t Tally) InWords() string {
	return fmt.Sprintf("Quarantined: %s. If accepted, %s would be told.", t.PricesInWords(), t.PeopleInWords())
}

func inWords(count int, atLeast bool, one, many string) string {
	words := fmt.Sprint(count, " ", many)
	if count == 1 {
		words = "1 " + one
	}
	if atLeast {
		return "at least " + words
	}
	return words
}

// Count reads a paused store's tally. Unsaved holds items that the guard has in hand, of any store; it may be nil.
func Count(ctx context.Context, p *pipeline.Pipeline, view latest.View, store string, unsaved map[uint64]*state.GuardItem) (Tally, error) {
	return count(ctx, p, view, store, unsaved, limit)
}

func count(ctx context.Context, p *pipeline.Pipeline, view latest.View, store string, unsaved map[uint64]*state.GuardItem, limit int) (Tally, error) {
	items, hasMore, err := view.QuarantinedItems(ctx, store, limit)
	if err != nil {
		return Tally{}, err
	}
	maps.Copy(items, unsaved)
	var held []*state.GuardItem
	for _, item := range items {
		if item.GetItem().GetStore() == store && item.GetHeld() != nil && item.GetHoldState() == state.HoldState_HOLD_STATE_QUARANTINED {
			held = append(held, item)
		}
	}
	people, hasMoreWatches, err := countPeople(ctx, catalog.New(p.Redis()), held, limit)
	return Tally{Prices: len(held), PricesAtLeast: hasMore, People: people, PeopleAtLeast: hasMore || hasMoreWatches}, err
}

// countPeople reads up to limit of the watches whose targets the held prices meet.
func countPeople(ctx context.Context, watches *catalog.Catalog, held []*state.GuardItem, limit int) (people int, hasMore bool, err error) {
	spans := make([]catalog.Span, len(held))
	for i, item := range held {
		spans[i] = spanOf(item)
	}
	sizes, err := watches.CountTargets(ctx, spans)
	if err != nil {
		return 0, false, err
	}
	var (
		toRead []catalog.Span
		items  []*state.GuardItem
	)
	for i, span := range spans {
		span.Limit = min(sizes[i], limit)
		limit -= span.Limit
		hasMore = hasMore || span.Limit < sizes[i]
		if span.Limit > 0 {
			toRead, items = append(toRead, span), append(items, held[i])
		}
	}
	pages, err := watches.Targets(ctx, toRead)
	if err != nil {
		return 0, false, err
	}
	users, now := map[uint64]bool{}, time.Now()
	for i, page := range pages {
		for _, watch := range page.Entries {
			if wouldFire(items[i], watch, now) {
				users[watch.UserID] = true
			}
		}
	}
	return len(users), hasMore, nil
}

// spanOf gives the targets that an item's held price meets. After a fall, that includes having none.
func spanOf(item *state.GuardItem) catalog.Span {
	offer, before := item.GetHeld().GetOffer(), item.GetAccepted().GetOffer()
	span := catalog.Span{SubjectID: item.GetItem().SubjectID(), From: offer.GetPrice().TenThousandths(), To: watchlist.NoTarget - 1}
	isComparable := offer.GetSeller() == before.GetSeller() && offer.GetPrice().GetCurrency() == before.GetPrice().GetCurrency()
	if isComparable && offer.GetPrice().GetMinor() < before.GetPrice().GetMinor() {
		span.To = watchlist.NoTarget
	}
	return span
}

// wouldFire judges a watch of the item's span.
func wouldFire(item *state.GuardItem, watch watchlist.Entry, now time.Time) bool {
	offer, before := item.GetHeld().GetOffer(), item.GetAccepted().GetOffer().GetPrice()
	switch {
	case !offer.Buyable():
		return false
	case watch.ExpiresAtMs != 0 && watch.ExpiresAtMs <= now.UnixMilli():
		return false
	case watch.Currency == "" && before != nil && before.GetCurrency() != offer.GetPrice().GetCurrency():
		return false // The target was set in the currency that the item had.
	default:
		return watch.Wants(offer.GetPrice()) && watch.Dates.Covers(item.GetItem().GetFlight().GetDays())
	}
}

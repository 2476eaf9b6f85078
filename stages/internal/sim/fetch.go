package sim

import (
	"fmt"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/shop/extract"
	"github.com/pricetide/pricetide/internal/shop/reading"
	"github.com/pricetide/pricetide/schemas"
)

// retryAfter is the wait that a shop asks for with a 429.
const retryAfter = time.Minute

// trackShop makes a store of a shop, with all its products due at once.
func (t *tracker) trackShop(s *store, of *shop) {
	s.shop = of
	s.guard.Name = fmt.Sprintf("shop%d.example", s.index)
	s.guard.PolledItems = len(of.products)
	s.load.Items[polling.Cold] = len(of.products)
	for _, id := range of.products {
		it := &t.items[id]
		it.label = &schemas.Item{Id: uint64(id), Store: s.guard.Name}
		it.store = s
		s.setTier(it, t.world.tierOf(id, 0))
		s.due.set(id, 0)
	}
}

// fetch checks the product whose turn it is, and schedules its next check.
func (t *tracker) fetch(s *store) *schemas.Observation {
	t.countRequest(s)
	id, isUrgent := s.claim(t.now)
	it := &t.items[id]
	check := polling.Check{ItemID: uint64(id), At: s.guard.Now, Urgent: isUrgent, ColdGap: t.plan.ColdGap(s.guard.Name)}
	result := extract.Result{Status: schemas.Status_STATUS_ERROR}
	switch {
	case isDuring(s.shop.throttles, t.now):
		s.freeAt = t.now + retryAfter
		check.RetryAt = timeOf(s.freeAt)
	case !isDuring(s.shop.outages, t.now):
		it.memo, result, check.Finding = it.memo.AfterPage(t.read(id), reading.Validators{ETag: "any"})
	}
	if check.Finding == polling.First || check.Finding == polling.Changed {
		s.setTier(it, t.world.tierOf(id, result.Offer.GetPrice().GetMinor()))
	}

	check.Tier = it.tier
	pace, due := t.polling.Next(it.pace, check)
	it.pace = pace
	next := momentOf(due.Add(time.Millisecond - 1).UnixMilli()) // Rounded up.
	s.complete(id, t.now, next, pace.Failures > 0, t.plan.GoesFirst(s.guard.Name, it.tier))
	return &schemas.Observation{
		Item:         it.label,
		ObservedAtMs: s.guard.Now.UnixMilli(),
		Source:       schemas.Source_SOURCE_PAGE,
		Status:       result.Status,
		Offer:        result.Offer,
	}
}

func (s *store) setTier(it *item, tier polling.Tier) {
	s.load.Items[it.tier]--
	s.load.Items[tier]++
	it.tier = tier
}

// countRequest takes a request out of a store's budget, and adds it to the record.
func (t *tracker) countRequest(s *store) {
	s.freeAt = t.now + t.requestGap
	s.lastSecond = slices.DeleteFunc(s.lastSecond, func(at moment) bool { return at <= t.now-time.Second })
	s.lastSecond = append(s.lastSecond, t.now)
	t.record.peakRate = max(t.record.peakRate, len(s.lastSecond))
	if t.now < week {
		t.record.quietFetches++
	} else {
		t.record.saleFetches++
	}
}

// read gives what the shop answers to a request for a product.
func (t *tracker) read(id int) extract.Result {
	it := &t.items[id]
	shown := t.world.pageAt(id, t.now)
	isSame := t.record.addReading(id, t.now, shown)
	switch {
	case !isSame:
		it.result = shown.result(id)
	case it.store.shop.answers304 && it.memo.ETag != "":
		return extract.Result{Status: schemas.Status_STATUS_UNCHANGED, About: it.result.About}
	}
	return it.result
}

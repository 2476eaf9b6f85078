package sim

import (
	"github.com/pricetide/pricetide/internal/base/polling"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/config"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/internal/rules/guard"
)

func newJudge(cfg config.Config) *guard.Judge {
	return &guard.Judge{
		Rules:    guard.Rules(cfg.Guard),
		Health:   &state.StoreHealth{},
		Evidence: &state.Evidence{},
		Items:    map[uint64]*state.GuardItem{},
	}
}

// observe passes an observation through dedup to the guard.
func (t *tracker) observe(s *store, observation *schemas.Observation) {
	it := &t.items[observation.GetItem().GetId()]
	result, outage := t.dedup.Observe(&it.lastCheck, observation, s.guard.Now, s.guard.Now)
	if outage != nil {
		t.outages = append(t.outages, outage)
	}
	switch {
	case t.unguarded:
		if changed := result.Change.GetObservation(); changed != nil {
			s.guard.Out.Prices = append(s.guard.Out.Prices, acceptUnguarded(changed))
		}
	case result.Change != nil:
		s.guard.HandleChange(result.Change)
	case result.Check != nil:
		s.guard.HandleCheck(result.Check)
	}
}

func acceptUnguarded(observation *schemas.Observation) *schemas.Price {
	return &schemas.Price{
		Item:         observation.GetItem(),
		Offer:        observation.GetOffer(),
		Source:       observation.GetSource(),
		Verdict:      schemas.Verdict_VERDICT_ACCEPTED,
		ObservedAtMs: observation.GetObservedAtMs(),
		DecidedAtMs:  observation.GetObservedAtMs(),
	}
}

// applyGuardOutput schedules the checks that a store's guard has asked for, and passes its verdicts on to match.
func (t *tracker) applyGuardOutput(s *store) {
	out := s.guard.Out
	s.guard.Out = guard.Output{Edited: out.Edited[:0]}
	for _, recheck := range out.Rechecks {
		s.recheck(int(recheck.ItemID), momentOf(recheck.At.UnixMilli()))
	}
	if out.CheckAll {
		s.bringForward(t.polling, t.now, func(id int) polling.Tier { return t.items[id].tier })
	}
	t.probe(s, out.Probe)
	for _, event := range out.Events {
		t.record.addStoreAction(s.shop, t.now, event.GetAction())
	}
	t.applyPrices(out.Prices)
}

// probe has some of a store's products, picked at random, checked at once.
func (t *tracker) probe(s *store, count int) {
	ids := s.shop.products
	for i := range min(count, len(ids)) {
		pick := i + t.rng.IntN(len(ids)-i)
		ids[i], ids[pick] = ids[pick], ids[i]
		s.recheck(ids[i], t.now)
	}
}

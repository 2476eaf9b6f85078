// Package dedup decides whether an observation says anything new about its item's price.
package dedup

import (
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
)

// Result has a change, a check that found none, or neither for an observation that was seen before.
type Result struct {
	// Store is the one whose guard judges the item.
	Store  string
	Change *schemas.Change
	Check  *schemas.Check
}

// Decide brings seen up to date with an observation, which it may keep and alter.
func Decide(seen *state.LastCheck, observation *schemas.Observation) Result {
	at, offer := observation.GetObservedAtMs(), observation.GetOffer()
	if seen.GetStore() == "" && offer != nil {
		seen.Store = observation.GetItem().GetStore()
	}
	if seen.GetStore() != "" {
		observation.Item.Store = seen.GetStore()
	}
	result := Result{Store: observation.GetItem().GetStore()}
	hash, coupon := seen.GetHash(), seen.GetCouponMinor()
	if offer != nil {
		hash, coupon = offer.Hash(), offer.GetCouponPrice().GetMinor()
	}

	switch {
	case isReplay(seen, observation, hash):
		return result
	case offer != nil && at < seen.GetPricedAtMs():
		result.Change = changeOf(seen, observation)
		result.Change.Late = true
		return result
	case hash != seen.GetHash(), coupon != seen.GetCouponMinor():
		// Clocks that count in seconds give ties. Arrival decides, and later stages need distinct times.
		seen.ChangedAtMs = max(at, seen.GetChangedAtMs()+1)
		observation.ObservedAtMs = seen.GetChangedAtMs()
		result.Change = changeOf(seen, observation)
	default:
		result.Check = checkOf(seen, observation)
	}

	if observation.GetStatus().Succeeded() && hash != 0 && at >= seen.GetPricedAtMs() {
		noteTie(seen, at)
		seen.Hash, seen.CouponMinor, seen.PricedAtMs, seen.SoldOut = hash, coupon, at, false
	}
	if observation.GetSoldOut() && hash == 0 {
		seen.SoldOut = true
	}
	if at >= seen.GetCheckedAtMs() {
		seen.CheckedAtMs, seen.Status, seen.Cause = at, observation.GetStatus(), observation.GetCause()
	}
	return result
}

func isReplay(seen *state.LastCheck, observation *schemas.Observation, hash uint64) bool {
	if !observation.GetStatus().Succeeded() {
		return observation.GetObservedAtMs() == seen.GetCheckedAtMs() && observation.GetStatus() == seen.GetStatus()
	}
	return observation.GetObservedAtMs() == seen.GetPricedAtMs() && hash == seen.GetHash()
}

func changeOf(seen *state.LastCheck, observation *schemas.Observation) *schemas.Change {
	return &schemas.Change{Observation: observation, LastPricedAtMs: seen.GetPricedAtMs(), AfterSoldOut: seen.GetSoldOut()}
}

func checkOf(seen *state.LastCheck, observation *schemas.Observation) *schemas.Check {
	return &schemas.Check{
		ItemId:         observation.GetItem().GetId(),
		ObservedAtMs:   observation.GetObservedAtMs(),
		Status:         observation.GetStatus(),
		HttpStatus:     observation.GetHttpStatus(),
		Source:         observation.GetSource(),
		LastPricedAtMs: seen.GetPricedAtMs(),
		SoldOut:        observation.GetSoldOut(),
		Selected:       observation.GetItem().GetSelector() != "",
	}
}

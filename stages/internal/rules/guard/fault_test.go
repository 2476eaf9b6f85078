package guard_test

import (
	"slices"
	"testing"
	"time"

	"github.com/pricetide/pricetide/schemas"
)

func TestSaleThatEndsUnderAFaultIsNoRecovery(t *testing.T) {
	r := stocked(t, schemas.Source_SOURCE_PAGE, 60)
	read := func(misread func(id int, minor int64) int64) {
		for id, offer := range r.pages {
			r.pages[id] = euros(misread(id, offer.GetPrice().GetMinor()))
		}
		r.checkAll()
		r.wait(30 * time.Minute)
	}
	read(func(_ int, minor int64) int64 { return minor / 4 })
	read(func(id int, minor int64) int64 { return minor * int64(110+2*id) / 100 })
	r.expectEvents("pause same_factor")
	read(func(_ int, minor int64) int64 { return minor * 4 })
	r.expectEvents("pause same_factor", "resume store_recovered")
}

func TestSharedMisreadIsNotTakenForTheEndOfASale(t *testing.T) {
	const constant = 100_00
	r := stocked(t, schemas.Source_SOURCE_PAGE, 60)
	for _, minor := range []int64{constant, 80_00} {
		r.pages[0] = euros(minor)
		r.check(0)
		r.wait(2 * time.Hour)
	}
	sound := slices.Clone(r.pages)
	for id := range r.pages {
		r.pages[id] = euros(constant)
	}
	for id := range uint64(len(r.pages)) {
		r.check(uint64(len(r.pages)) - 1 - id)
	}
	r.pages, r.prices = sound, nil
	r.wait(time.Hour)
	r.expectEvents("pause same_price", "resume store_recovered")
	for _, price := range r.prices {
		if price.GetVerdict() == schemas.Verdict_VERDICT_ACCEPTED && price.GetOffer().GetPrice().GetMinor() == constant {
			t.Errorf("a misread price was accepted: %v", price)
		}
	}
}

package guard_test

import (
	"testing"
	"time"

	"github.com/pricetide/pricetide/schemas"
)

func TestASaleHasItsWholeStoreCheckedOnce(t *testing.T) {
	r := stocked(t, polled, 200)
	r.checkAll()
	if r.fullChecks != 0 {
		t.Fatalf("a quiet store was checked in full %d times", r.fullChecks)
	}
	for id, offer := range r.pages {
		r.pages[id] = euros(offer.GetPrice().GetMinor() * int64(70+id%20) / 100)
	}
	r.checkAll()
	if r.fullChecks != 1 {
		t.Errorf("a sale had its store checked in full %d times, want once", r.fullChecks)
	}
}

func TestTheEndOfASaleOutlivesAPause(t *testing.T) {
	for back, want := range map[int64]string{1000: "1000 accepted confirmed", 1010: "1010 accepted confirmed", 9000: "9000 discarded superseded"} {
		r := newRig(t, pushed, 1)
		read := func(minor int64) {
			r.wait(2 * time.Hour)
			r.pages[0] = euros(minor)
			r.check(0)
		}
		for _, minor := range []int64{1000, 1000, 800, 800} {
			read(minor)
		}
		r.command(&schemas.StoreCommand{Action: schemas.StoreAction_STORE_ACTION_PAUSE})
		read(back)
		read(back)
		r.prices = nil
		read(790)
		r.expectVerdicts(want, "790 quarantined store_paused")
	}
}

func TestALongPauseListsEachItemOnce(t *testing.T) {
	r := stocked(t, pushed, 3)
	r.command(&schemas.StoreCommand{Action: schemas.StoreAction_STORE_ACTION_PAUSE})
	for range 10 {
		for id, offer := range r.pages {
			r.pages[id] = euros(offer.GetPrice().GetMinor() + 1)
		}
		r.checkAll()
	}
	if listed := r.judge.Evidence.GetQuarantined(); len(listed) != 3 {
		t.Errorf("3 items are listed as %v", listed)
	}
}

func TestOnlyALastingSaleIsOnRecord(t *testing.T) {
	for percent, isSale := range map[int64]bool{80: true, 1: false} {
		r := stocked(t, polled, 200)
		r.reprice(1, func(_ int, price int64) *schemas.Offer { return euros(price * percent / 100) })
		for id := range uint64(200) {
			r.advance(r.judge.Now.Add(5 * time.Second))
			r.check(id)
		}
		if got := r.judge.Health.GetSaleAtMs() != 0; got != isSale {
			t.Errorf("with prices at %d%%, a sale is on record: %t", percent, got)
		}
	}
}

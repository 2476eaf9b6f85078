package guard_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/schemas"
)

// reprice changes what every nth item reads as.
func (r *rig) reprice(every int, read func(id int, price int64) *schemas.Offer) {
	for id := 0; id < len(r.pages); id += every {
		r.pages[id] = read(id, r.pages[id].GetPrice().GetMinor())
	}
}

func tenth(_ int, price int64) *schemas.Offer { return euros(price / 10) }

// forEachStore runs a test on polled and pushed stores of each size.
func forEachStore(t *testing.T, name string, sizes []int, test func(*testing.T, *rig)) {
	for _, size := range sizes {
		for _, source := range []schemas.Source{polled, pushed} {
			t.Run(fmt.Sprint(name, "/", size, "/", enum.Name(source)), func(t *testing.T) { test(t, stocked(t, source, size)) })
		}
	}
}

func TestBrokenParserPausesItsStoreUntilItRecovers(t *testing.T) {
	faults := map[string]func(id int, price int64) *schemas.Offer{
		"a tenth":          tenth,
		"a hundredth":      func(_ int, price int64) *schemas.Offer { return euros(price / 100) },
		"tenfold":          func(_ int, price int64) *schemas.Offer { return euros(price * 10) },
		"hundredfold":      func(_ int, price int64) *schemas.Offer { return euros(price * 100) },
		"shipping price":   func(int, int64) *schemas.Offer { return euros(495) },
		"instalment price": func(_ int, price int64) *schemas.Offer { return euros(price / 12) },
		"another currency": func(_ int, price int64) *schemas.Offer {
			return &schemas.Offer{Price: &schemas.Money{Minor: price, Currency: "USD"}}
		},
		"no price": func(int, int64) *schemas.Offer { return nil },
	}
	for name, fault := range faults {
		for every, sizes := range map[int][]int{1: {10, 200}, 5: {15, 2_000}} {
			forEachStore(t, fmt.Sprint(name, "/one in ", every), sizes, func(t *testing.T, r *rig) { breakAndRecover(t, r, every, fault) })
		}
	}
	t.Run("20,000 items", func(t *testing.T) { breakAndRecover(t, stocked(t, polled, 20_000), 5, tenth) })
}

func breakAndRecover(t *testing.T, r *rig, every int, fault func(int, int64) *schemas.Offer) {
	truth := slices.Clone(r.pages)
	r.reprice(every, fault)
	for range 2 {
		r.checkAll()
		r.wait(35 * time.Minute)
	}
	if len(r.events) != 1 || len(r.events[0].GetSuspects()) == 0 || r.events[0].GetDetail() == "" {
		t.Fatalf("events = %v, want one pause with evidence", r.events)
	}

	r.pages = truth
	r.checkAll()
	r.wait(2 * time.Hour)
	r.expectEvents("pause "+r.events[0].GetReason(), "resume store_recovered")
	r.expectPagesAccepted()
	for _, price := range r.prices {
		if price.GetVerdict() == schemas.Verdict_VERDICT_ACCEPTED && price.GetOffer().Hash() != truth[price.GetItem().GetId()].Hash() {
			t.Fatalf("a misread price was accepted: %v", price)
		}
	}
}

func TestOneMisreadItemHasOthersCheckedFirst(t *testing.T) {
	for _, size := range []int{10, 2_000} {
		r := stocked(t, polled, size)
		r.reprice(1, tenth)
		r.check(0)
		r.wait(time.Hour)
		if len(r.events) != 1 || slices.ContainsFunc(r.prices, func(p *schemas.Price) bool { return p.GetVerdict() == schemas.Verdict_VERDICT_ACCEPTED }) {
			t.Errorf("%d items: events %v and verdicts %v, want a pause and nothing accepted", size, r.events, r.prices)
		}
	}
}

func TestRealSaleAndItsEndPauseNothing(t *testing.T) {
	listed := func(percent int64) func(int, int64) *schemas.Offer {
		return func(_ int, price int64) *schemas.Offer {
			offer := euros(price * (100 - percent) / 100)
			offer.ListPrice = euros(price).GetPrice()
			return offer
		}
	}
	for name, sale := range map[string]func(int, int64) *schemas.Offer{
		"varied":           func(id int, price int64) *schemas.Offer { return euros(price * int64(30+id*37%60) / 100) },
		"a quarter off":    func(_ int, price int64) *schemas.Offer { return euros(price * 3 / 4) },
		"half off, listed": listed(50),
		"90% off, listed":  listed(90),
		"everything is gone": func(_ int, price int64) *schemas.Offer {
			return &schemas.Offer{Price: euros(price).GetPrice(), Stock: schemas.Stock_STOCK_OUT}
		},
	} {
		forEachStore(t, name, []int{10, 200, 2_000}, func(_ *testing.T, r *rig) {
			usual := slices.Clone(r.pages)
			r.reprice(1, sale)
			for _, pages := range [][]*schemas.Offer{r.pages, usual} {
				r.pages = pages
				for range 2 {
					r.checkAll()
					r.wait(time.Hour)
				}
				r.expectEvents()
				r.expectPagesAccepted()
			}
		})
	}
}

func TestSilenceResumesNothingAndTheOperatorIsReminded(t *testing.T) {
	r := stocked(t, pushed, 10)
	r.reprice(1, tenth)
	r.checkAll()
	r.wait(49 * time.Hour)
	r.expectEvents("pause same_factor", "remind same_factor", "remind same_factor")
}

func TestNoReminderComesWithTheEndOfAPause(t *testing.T) {
	r := stocked(t, pushed, 10)
	r.command(&schemas.StoreCommand{Action: schemas.StoreAction_STORE_ACTION_PAUSE})
	r.judge.Now = r.judge.Now.Add(25 * time.Hour)
	r.command(&schemas.StoreCommand{Action: schemas.StoreAction_STORE_ACTION_RESUME})
	r.expectEvents("pause operator", "resume operator")
}

func TestTheEventsOfOneBatchKeepTheirOrder(t *testing.T) {
	r := stocked(t, pushed, 10)
	for range 2 {
		r.judge.HandleCommand(&schemas.StoreCommand{Action: schemas.StoreAction_STORE_ACTION_PAUSE})
		r.judge.HandleCommand(&schemas.StoreCommand{Action: schemas.StoreAction_STORE_ACTION_RESUME})
	}
	r.endBatch()
	r.expectEvents("pause operator", "resume operator", "pause operator", "resume operator")
	for i, event := range r.events {
		if want := r.judge.Now.UnixMilli() + int64(i); event.GetAtMs() != want {
			t.Errorf("event %d is at %d, want %d", i, event.GetAtMs(), want)
		}
	}
}

func TestOperatorAcceptsQuarantinedPrices(t *testing.T) {
	r := stocked(t, polled, 200)
	r.reprice(1, tenth)
	r.checkAll()
	r.command(&schemas.StoreCommand{Action: schemas.StoreAction_STORE_ACTION_RESUME, Accept: true})
	r.expectPagesAccepted()
	r.checkAll()
	r.expectEvents("pause extreme_moves", "resume operator")
}

func TestStoreThatIsStillBrokenPausesAgainAfterADiscard(t *testing.T) {
	r := stocked(t, polled, 200)
	r.reprice(1, tenth)
	r.checkAll()
	r.command(&schemas.StoreCommand{Action: schemas.StoreAction_STORE_ACTION_RESUME})
	r.wait(time.Hour)
	r.expectEvents("pause extreme_moves", "resume operator", "pause extreme_moves")
}

func TestOperatorsPauseOutlastsSaneReadings(t *testing.T) {
	r := laptop(t, polled)
	r.command(&schemas.StoreCommand{Action: schemas.StoreAction_STORE_ACTION_PAUSE})
	r.show(euros(60_000))
	r.checkAll()
	r.wait(2 * time.Hour)
	r.expectEvents("pause operator")
	r.expectVerdicts("60000 quarantined store_paused")

	r.command(&schemas.StoreCommand{Action: schemas.StoreAction_STORE_ACTION_RESUME})
	r.wait(30 * time.Minute)
	r.expectVerdicts("60000 discarded operator", "60000 unconfirmed small_drop", "60000 accepted confirmed")
}

package guard_test

import (
	"testing"
	"time"

	"github.com/pricetide/pricetide/schemas"
)

func marked(minor, list int64) *schemas.Offer {
	offer := euros(minor)
	offer.ListPrice = euros(list).GetPrice()
	return offer
}

// lastAccepted gives the newest verdict that lets the first item alert, or nil.
func (r *rig) lastAccepted() (last *schemas.Price) {
	for _, price := range r.prices {
		if price.GetVerdict() == schemas.Verdict_VERDICT_ACCEPTED && price.GetItem().GetId() == 0 {
			last = price
		}
	}
	return last
}

func TestTheWaitFollowsTheEvidence(t *testing.T) {
	hadBefore := func(r *rig) {
		for _, minor := range []int64{30_000, 64_999} {
			r.show(euros(minor))
			r.wait(3 * time.Hour)
		}
	}
	sale := func(r *rig) {
		for id := uint64(1); id < 8; id++ {
			r.pages[id] = euros(r.pages[id].GetPrice().GetMinor() * int64(70+id) / 100)
			r.check(id)
		}
	}
	soldOut := func(r *rig) { r.show(&schemas.Offer{Price: euros(64_999).GetPrice(), Stock: schemas.Stock_STOCK_OUT}) }
	for name, test := range map[string]struct {
		before     func(*rig)
		offer      *schemas.Offer
		minutes    int
		mayBeError bool
	}{
		"a small fall, alone":        {offer: euros(64_000), minutes: 20},
		"a large fall, alone":        {offer: euros(13_100), minutes: 20},
		"a tenth, alone":             {offer: euros(6_499), minutes: 28, mayBeError: true},
		"the old price is shown":     {offer: marked(30_000, 64_999), minutes: 2},
		"another price is shown":     {offer: marked(30_000, 80_000), minutes: 20},
		"a marked 90% off":           {offer: marked(6_499, 64_999), minutes: 2},
		"a marked hundredth":         {offer: marked(649, 64_999), minutes: 28, mayBeError: true},
		"a price that it has had":    {before: hadBefore, offer: euros(30_000), minutes: 2},
		"the store is in a sale":     {before: sale, offer: euros(30_000), minutes: 5},
		"a sale explains no mistake": {before: sale, offer: euros(649), minutes: 28, mayBeError: true},
		"a large rise":               {offer: euros(108_400), minutes: 10},
		"a restock":                  {before: soldOut, offer: euros(64_999), minutes: 10},
	} {
		t.Run(name, func(t *testing.T) {
			r := laptop(t, polled)
			if test.before != nil {
				test.before(r)
			}
			r.prices = nil
			r.show(test.offer)
			firstSeen := r.judge.Now
			r.wait(time.Duration(test.minutes)*time.Minute - time.Second)
			r.check(0)
			if early := r.lastAccepted(); early != nil {
				t.Fatalf("accepted before its time: %v", early)
			}
			r.wait(time.Minute)
			if got := r.lastAccepted(); got.GetObservedAtMs() != firstSeen.UnixMilli() || got.GetMayBeError() != test.mayBeError {
				t.Errorf("got %v, want it accepted as of %d", got, firstSeen.UnixMilli())
			}
		})
	}
}

func TestAPlausibleFallWaitsUnderHalfAnHourThoughNoOtherItemAnswers(t *testing.T) {
	r := laptop(t, polled)
	r.unwatched = map[uint64]bool{}
	for id := uint64(1); id < 30; id++ {
		r.unwatched[id] = true
	}
	r.show(euros(20_000))
	r.wait(25 * time.Minute)
	r.expectVerdicts("20000 held large_drop")
	r.wait(5 * time.Minute)
	r.expectVerdicts("20000 accepted confirmed")
}

func TestPricesThatAlternateAreBothConfirmed(t *testing.T) {
	for _, source := range []schemas.Source{polled, pushed} {
		for _, prices := range [][2]int64{{30_000, 33_000}, {33_000, 30_000}, {50_000, 55_000}, {20_000, 30_000}} {
			r := laptop(t, source)
			confirmed := map[int64]bool{}
			for turn := range 12 {
				r.advance(r.judge.Now.Add(4 * time.Minute))
				r.show(euros(prices[turn%2]))
				r.checkOthers()
				confirmed[r.lastAccepted().GetOffer().GetPrice().GetMinor()] = true
			}
			isClose := max(prices[0], prices[1]) < min(prices[0], prices[1])*115/100
			if !confirmed[max(prices[0], prices[1])] || (isClose && !confirmed[min(prices[0], prices[1])]) {
				t.Errorf("%v, %v: confirmed %v", source, prices, confirmed)
			}
		}
	}
}

func (r *rig) checkOthers() {
	for id := 1; id < len(r.pages); id++ {
		r.check(uint64(id))
	}
}

func TestALowerPriceIsTheSecondReadingOfAFall(t *testing.T) {
	r := laptop(t, pushed)
	for _, minor := range []int64{60_000, 50_000} {
		r.show(euros(minor))
		r.wait(24 * time.Hour)
	}
	r.expectVerdicts("60000 unconfirmed small_drop", "60000 accepted confirmed", "50000 unconfirmed small_drop")
}

func TestAGlitchThatComesTwiceDoesNotConfirmItself(t *testing.T) {
	r := laptop(t, pushed)
	for _, minor := range []int64{45_000, 64_999, 45_000, 64_999} {
		r.show(euros(minor))
		r.wait(15 * time.Minute)
	}
	r.expectVerdicts("45000 unconfirmed small_drop", "64999 accepted ordinary_change", "45000 unconfirmed small_drop", "64999 accepted ordinary_change")
}

func TestARiseThatWasReadOnceIsTransient(t *testing.T) {
	for readings, want := range map[int]bool{1: true, 2: false} {
		r := laptop(t, pushed)
		for range readings {
			r.show(euros(90_000))
			r.wait(time.Hour)
		}
		r.show(euros(64_999))
		if got := r.prices[len(r.prices)-1]; got.GetAfterFleeting() != want {
			t.Errorf("after %d readings: %v", readings, got)
		}
	}
}

func TestALowerPriceConfirmsNothingThatABrokenParserRead(t *testing.T) {
	r := stocked(t, pushed, 60)
	r.show(euros(64_999))
	r.wait(time.Hour)
	r.check(0)
	sound := r.pages
	r.pages = append([]*schemas.Offer{euros(50_000)}, sound[1:]...)
	for id := 1; id < len(r.pages); id++ {
		r.pages[id] = euros(r.pages[id].GetPrice().GetMinor() / 100)
	}
	r.checkOthers()
	r.check(0)
	r.checkOthers()
	r.pages, r.prices = sound, nil
	r.checkOthers()
	r.wait(time.Hour)
	r.show(euros(48_000))
	if got := r.lastAccepted(); got != nil || len(r.events) != 2 {
		t.Errorf("accepted %v after the events %v", got, r.events)
	}
}

func TestStrayReadingsDoNotConfirmEachOther(t *testing.T) {
	for _, prices := range [][]int64{{57_000, 64_999, 60_000}, {57_000, 64_999, 64_999, 57_000}} {
		r := laptop(t, pushed)
		for _, minor := range prices {
			r.show(euros(minor))
			r.wait(12 * time.Minute)
		}
		if got := r.lastAccepted().GetOffer().GetPrice().GetMinor(); got != 64_999 {
			t.Errorf("after %v, %d is accepted", prices, got)
		}
	}
}

func TestTheHigherOfTwoPricesInTurnIsTransient(t *testing.T) {
	r := laptop(t, pushed)
	for _, minor := range []int64{55_000, 55_000, 50_000, 50_000, 55_000, 50_000} {
		r.show(euros(minor))
		r.wait(25 * time.Minute)
	}
	if got := r.prices[len(r.prices)-1]; !got.GetAfterFleeting() {
		t.Errorf("one reading of the higher price would re-arm a watch: %v", got)
	}
}

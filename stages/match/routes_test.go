package match

import (
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/schemas"
)

var (
	lisbonRome = fare.NewRoute(fare.Legs("LIS", "FCO", false), schemas.Cabin_CABIN_ECONOMY, 1)
	// month is the day before the first of the dates that the tests count from 1.
	month = fare.DayOf(time.Now()) + 100
)

// routeWatch has no target if that is zero.
func routeWatch(id uint64, first, last fare.Day, targetCents int64) *schemas.Watch {
	watch := &schemas.Watch{
		Id: id, UserId: id, Item: fare.Subject(lisbonRome), CreatedAtMs: 1, Dates: []*schemas.DayRange{{First: month + first, Last: month + last}},
	}
	if targetCents != 0 {
		watch.Target = &schemas.Target{TenThousandths: targetCents * 100}
	}
	return watch
}

func (r *rig) add(watches ...*schemas.Watch) {
	for chunk := range slices.Chunk(watches, 5_000) {
		var records []catalog.Versioned[*schemas.Watch]
		for _, watch := range chunk {
			records = append(records, catalog.Versioned[*schemas.Watch]{Event: watch})
		}
		_, err := catalog.New(r.p.Redis()).ApplyWatches(r.Context(), time.Now(), records)
		r.must(err)
	}
}

func (r *rig) fare(day fare.Day, minor int64, edits ...func(*schemas.Price)) *schemas.PriceEvent {
	r.clockMs = max(r.clockMs+1, time.Now().UnixMilli())
	event := r.price(minor)
	price := event.GetPrice()
	price.Item, price.Offer.Fare = fare.Item(lisbonRome, []fare.Day{month + day}, "USD"), &schemas.Fare{}
	for _, edit := range edits {
		edit(price)
	}
	return event
}

func lastSeat(price *schemas.Price)    { price.Offer.Fare.SeatsLeft = 1 }
func stale(price *schemas.Price)       { price.Offer.Fare.Stale = true }
func unconfirmed(price *schemas.Price) { price.Verdict = schemas.Verdict_VERDICT_UNCONFIRMED }

func class(name string) func(*schemas.Price) {
	return func(price *schemas.Price) { price.Offer.Fare.FareClass = name }
}

func TestAWatchFiresForTheCheapestOfItsOwnDates(t *testing.T) {
	r := newRig(t)
	r.add(routeWatch(1, 1, 7, 250), routeWatch(2, 3, 10, 250))
	r.start(0)
	r.feed(r.fare(2, 300), r.fare(8, 240), r.fare(9, 199), r.fare(11, 50))
	r.expect(alerted{2: "199;"})
	r.feed(r.fare(4, 100, lastSeat), r.fare(5, 100, stale), r.fare(6, 100, func(price *schemas.Price) {
		price.Item, price.Offer.Price.Currency = fare.Item(lisbonRome, []fare.Day{month + 6}, "EUR"), "EUR"
	}), r.fare(7, 100, func(price *schemas.Price) { price.ObservedAtMs -= (49 * time.Hour).Milliseconds() }))
	r.feed(r.fare(3, 230))
	r.expect(alerted{1: "230;", 2: "199;"})
}

func TestAWatchRearmsOnlyWhenAllItsDatesAreDear(t *testing.T) {
	r := newRig(t)
	r.add(routeWatch(1, 1, 7, 250))
	r.start(0)
	for _, step := range [][2]int64{{1, 200}, {2, 210}, {3, 400}, {1, 400}, {3, 205}, {2, 400}, {3, 252}, {3, 255}, {2, 220}} {
		r.feed(r.fare(fare.Day(step[0]), step[1]))
	}
	r.expect(alerted{1: "200;220;"})
}

func TestAnyDropNeedsTheCheapestDateToFall(t *testing.T) {
	r := newRig(t)
	r.add(routeWatch(1, 1, 7, 0))
	r.start(0)
	for _, step := range [][2]int64{{1, 300}, {2, 500}, {2, 400}, {1, 450}, {3, 390}, {3, 320}} {
		r.feed(r.fare(fare.Day(step[0]), step[1]))
	}
	r.expect(alerted{1: "320;"})
}

func TestAFareWaitsBrieflyForACheaperOneToBeConfirmed(t *testing.T) {
	r := newRig(t)
	r.add(routeWatch(1, 1, 2, 250), routeWatch(2, 3, 4, 250))
	r.start(time.Hour)
	r.feed(r.fare(1, 150, unconfirmed), r.fare(3, 150, unconfirmed))
	// This prolongs the wait. It stays well inside the minute past which a time counts as written by a wrong clock.
	ahead := func(price *schemas.Price) { price.DecidedAtMs += (30 * time.Second).Milliseconds() }
	r.feed(r.fare(2, 200, ahead), r.fare(4, 200))
	r.feed(r.fare(1, 150))
	r.expect(alerted{1: "150;", 2: "200;"})
}

func TestABetterClassAtTheSamePrice(t *testing.T) {
	r := newRig(t)
	asking := routeWatch(1, 1, 7, 0)
	asking.BetterClass = true
	r.add(asking, routeWatch(2, 1, 7, 0))
	r.start(0)
	r.feed(r.fare(1, 300, class("Basic")))
	r.feed(r.fare(1, 310, class("Standard")))
	r.feed(r.fare(1, 310, class("Flex")))
	r.expect(alerted{1: "310;"})
}

func TestADepartedFareIsNotKept(t *testing.T) {
	r := newRig(t)
	r.start(0)
	r.feed(r.fare(-103, 300), r.fare(1, 300))
	boards, err := r.latest().Boards(t.Context(), []uint64{lisbonRome.GetId()})
	if slots := boards[lisbonRome.GetId()].GetFares(); err != nil || len(slots) != 1 || slots[0].GetDays()[0] != month+1 {
		t.Errorf("the board has %v, %v", slots, err)
	}
}

// BenchmarkRouteFanOut times one drop, from its publication until a consumer of the alerts topic has every alert.
func BenchmarkRouteFanOut(b *testing.B) {
	const watches = 100_000
	r := newSerialRig(b)
	all := make([]*schemas.Watch, watches)
	for i := range all {
		all[i] = routeWatch(uint64(i+1), fare.Day(1+i%30), fare.Day(31+i%57), 900_000+int64(i%1000))
	}
	r.add(all...)
	r.start(0)
	for day := range fare.Day(365) {
		r.feed(r.fare(day, 1_000_000))
	}
	var peak uint64
	for minor := int64(900_000); b.Loop(); minor = minor * 9 / 10 {
		r.feed(r.fare(30, minor))
		for done := false; !done; time.Sleep(10 * time.Millisecond) {
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			r.mu.Lock()
			if peak, done = max(peak, memory.HeapInuse), len(r.alerted) == watches; done {
				clear(r.alerted)
			}
			r.mu.Unlock()
		}
	}
	b.ReportMetric(float64(peak>>20), "peak-heap-MB")
}

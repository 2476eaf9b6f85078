package quarantine

import (
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// tables stand in for those of the guard stage, which imports this package.
var tables = latest.Tables{
	GuardItems: pipeline.Table[*state.GuardItem]{Stage: "guard", Name: "items"},
	Evidence:   pipeline.Table[*state.Evidence]{Stage: "guard", Name: "evidence"},
	Quarantined: func(store string) pipeline.Table[*emptypb.Empty] {
		return pipeline.Table[*emptypb.Empty]{Stage: "guard", Name: "quarantined:" + store}
	},
}

func TestMain(m *testing.M) { enginetest.Main(m) }

const store = "corner"

func reading(units int64, currency string) *state.Reading {
	return &state.Reading{Offer: &schemas.Offer{Price: &schemas.Money{Minor: units * 100, Currency: currency}}}
}

// quarantined gives an item that cost 100 dollars.
func quarantined(id uint64, held *state.Reading) *state.GuardItem {
	return &state.GuardItem{
		Item: &schemas.Item{Id: id, Store: store}, Accepted: reading(100, "USD"), Held: held, HoldState: state.HoldState_HOLD_STATE_QUARANTINED,
	}
}

func watch(userID, itemID uint64, targetUnits int64) *schemas.Watch {
	w := &schemas.Watch{Id: ident.New(), UserId: userID, Item: &schemas.Item{Id: itemID, Store: store}}
	if targetUnits > 0 {
		w.Target = &schemas.Target{TenThousandths: targetUnits * 10_000}
	}
	return w
}

func TestATallyCountsEachPersonWhoseWatchWouldFireOnce(t *testing.T) {
	const fell, fellToo, rose, soldOut, inEuros, unchanged, unsaved = 1, 2, 3, 4, 5, 6, 7
	p, ctx := enginetest.Pipeline(t), t.Context()
	gone := reading(1, "USD")
	gone.Offer.Stock = schemas.Stock_STOCK_OUT
	items := []*state.GuardItem{
		quarantined(fell, reading(10, "USD")), quarantined(fellToo, reading(10, "USD")), quarantined(rose, reading(200, "USD")),
		quarantined(soldOut, gone), quarantined(inEuros, reading(10, "EUR")), quarantined(unchanged, nil),
	}
	err := pipeline.Changes.Restore(ctx, p, "guard", pipeline.AtStart(), func(txFor func(string) *pipeline.Tx) {
		for _, item := range items {
			tables.GuardItems.Put(txFor(store), ident.Pack(item.GetItem().GetId()), item)
		}
		for _, item := range items[1:] {
			tables.Quarantined(store).Put(txFor(store), ident.Pack(item.GetItem().GetId()), &emptypb.Empty{})
		}
		tables.Evidence.Put(txFor(store), store, &state.Evidence{Quarantined: []uint64{fell}}) // As after a restore.
	})
	if err != nil {
		t.Fatal(err)
	}
	paused := watch(11, fell, 50)
	paused.Paused = true
	var watches []catalog.Versioned[*schemas.Watch]
	for _, w := range []*schemas.Watch{
		watch(1, fell, 10), watch(1, fellToo, 50), watch(2, fell, 0), watch(3, rose, 300),
		watch(10, fell, 9), paused, watch(12, rose, 0), watch(13, soldOut, 50), watch(14, inEuros, 50), watch(15, unchanged, 500),
		watch(4, unsaved, 0),
	} {
		watches = append(watches, catalog.Versioned[*schemas.Watch]{Event: w})
	}
	if _, err := catalog.New(p.Redis()).ApplyWatches(ctx, time.Now(), watches); err != nil {
		t.Fatal(err)
	}

	elsewhere := quarantined(99, reading(10, "USD"))
	elsewhere.Item.Store = "market"
	inBatch := map[uint64]*state.GuardItem{unsaved: quarantined(unsaved, reading(10, "USD")), 99: elsewhere}
	for want, unsaved := range map[Tally]map[uint64]*state.GuardItem{{Prices: 5, People: 3}: nil, {Prices: 6, People: 4}: inBatch} {
		if got, err := Count(ctx, p, latest.New(p, tables), store, unsaved); err != nil || got != want {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
	limited := counter{latest: latest.New(p, tables), catalog: catalog.New(p.Redis()), limit: 2}
	if got, err := limited.count(ctx, store, nil); err != nil || got.Prices > 2 || !got.PricesAtLeast || !got.PeopleAtLeast {
		t.Errorf("reading two items gives %+v, %v", got, err)
	}
	limited.limit = 1
	if people, hasMore, err := limited.countPeople(ctx, items[:1]); err != nil || people != 1 || !hasMore {
		t.Errorf("reading one watch of two gives %d people, more: %v, %v", people, hasMore, err)
	}
}

func TestATallyInWords(t *testing.T) {
	for want, tally := range map[string]Tally{
		"Quarantined: 1 price. If accepted, 0 people would be told.":                        {Prices: 1},
		"Quarantined: at least 10000 prices. If accepted, at least 1 person would be told.": {10_000, true, 1, true},
	} {
		if got := tally.InWords(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

package guard

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/guard"
)

// forgetTimer, which begins no store's name, and a packed id are the timer of a fare that has departed.
const forgetTimer = "\x00"

// items loads and saves the state of a batch's items. Most checks are routine
// ones of settled items, and cost only a look for the item's mark.
type items struct {
	tx    *pipeline.Tx
	rules rules.Rules
	byID  map[uint64]*state.GuardItem
	// marked holds the routine checks whose items were marked as unsettled.
	marked []*schemas.Check
}

func newItems(tx *pipeline.Tx, r rules.Rules) *items {
	return &items{tx: tx, rules: r, byID: map[uint64]*state.GuardItem{}}
}

func (it *items) loadFor(ctx context.Context, records []pipeline.Record[*schemas.ChangeEvent]) error {
	var (
		needed  []uint64
		routine []*schemas.Check
	)
	for _, record := range records {
		if change := record.Event.GetChange(); change != nil {
			needed = append(needed, change.GetObservation().GetItem().GetId())
		}
		for _, check := range record.Event.GetChecks().GetChecks() {
			if rules.IsRoutine(check) {
				routine = append(routine, check)
			} else {
				needed = append(needed, check.GetItemId())
			}
		}
	}
	keys := make([]string, len(routine))
	for i, check := range routine {
		keys[i] = ident.Pack(check.GetItemId())
	}
	marks, err := Unsettled.Load(ctx, it.tx, keys)
	if err != nil {
		return err
	}
	for i, check := range routine {
		if marks[keys[i]] != nil {
			it.marked, needed = append(it.marked, check), append(needed, check.GetItemId())
		}
	}
	return it.load(ctx, needed)
}

// load leaves alone those that are already in hand.
func (it *items) load(ctx context.Context, ids []uint64) error {
	keys := make([]string, 0, len(ids))
	for _, id := range ids {
		if it.byID[id] == nil {
			keys = append(keys, ident.Pack(id))
		}
	}
	stored, err := Items.Load(ctx, it.tx, keys)
	for key, item := range stored {
		it.byID[ident.Unpack(key, 0)] = item
	}
	return err
}

func (it *items) save(edited []uint64, now time.Time) {
	for _, id := range edited {
		key, item := ident.Pack(id), it.byID[id]
		if Items.Put(it.tx, key, item); it.rules.IsSettled(item, item.GetChangedAtMs()) {
			Unsettled.Delete(it.tx, key)
		} else {
			Unsettled.Put(it.tx, key, &emptypb.Empty{})
		}
		if flight := item.GetItem().GetFlight(); flight != nil {
			it.tx.SetTimer(forgetTimer+key, fare.ForgetAt(flight, now))
		}
	}
}

// unmarkSettled finds the items that time alone has settled.
func (it *items) unmarkSettled() {
	for _, check := range it.marked {
		if it.rules.IsSettled(it.byID[check.GetItemId()], check.GetObservedAtMs()) {
			Unsettled.Delete(it.tx, ident.Pack(check.GetItemId()))
		}
	}
}

func forgetItem(tx *pipeline.Tx, store, key string) {
	Items.Delete(tx, key)
	Unsettled.Delete(tx, key)
	Quarantined(store).Delete(tx, key)
}

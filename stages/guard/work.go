package guard

import (
	"cmp"
	"context"
	"strings"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/guard"
)

// work is the state that one batch reads and writes.
type work struct {
	tx     *pipeline.Tx
	stores []*rules.Judge
	byName map[string]*rules.Judge
	// items is shared by the stores.
	items *items
}

func (g *guard) load(ctx context.Context, batch *changeBatch) (*work, error) {
	w := &work{tx: batch.Tx, byName: map[string]*rules.Judge{}, items: newItems(batch.Tx, g.rules)}
	var names []string
	add := func(name string) {
		if w.byName[name] == nil {
			w.byName[name] = &rules.Judge{Rules: g.rules, Name: name, Items: w.items.byID, Now: batch.Now}
			w.stores, names = append(w.stores, w.byName[name]), append(names, name)
		}
	}
	for _, record := range batch.Records {
		add(record.Event.StoreName())
	}
	for _, key := range batch.Timers {
		if id, isFare := strings.CutPrefix(key, forgetTimer); isFare {
			forgetItem(batch.Tx, fare.Store, id)
		} else {
			add(key)
		}
	}

	healths, err := Stores.Load(ctx, batch.Tx, names)
	if err != nil {
		return nil, err
	}
	if err := g.latest.AddStoreNames(ctx, names, healths); err != nil {
		return nil, err
	}
	evidence, err := Evidence.Load(ctx, batch.Tx, names)
	if err != nil {
		return nil, err
	}
	polled, err := g.schedule.Sizes(ctx, names)
	if err != nil {
		return nil, err
	}
	for i, store := range w.stores {
		store.Health, store.Evidence = cmp.Or(healths[store.Name], &state.StoreHealth{}), cmp.Or(evidence[store.Name], &state.Evidence{})
		store.Polled = polled[i]
	}
	return w, w.items.loadFor(ctx, batch.Records)
}

func (w *work) settle(ctx context.Context) error {
	reviews := make([][]uint64, len(w.stores))
	var ids []uint64
	for i, store := range w.stores {
		if err := takeQuarantined(ctx, w.tx, store); err != nil {
			return err
		}
		reviews[i] = store.ToReview(rules.MaxReview)
		ids = append(ids, reviews[i]...)
	}
	if err := w.items.load(ctx, ids); err != nil {
		return err
	}
	for i, store := range w.stores {
		store.Review(reviews[i])
	}
	return nil
}

func (w *work) save() {
	for _, store := range w.stores {
		saveQuarantined(w.tx, store)
		Stores.Put(w.tx, store.Name, store.Health)
		Evidence.Put(w.tx, store.Name, store.Evidence)
		w.items.save(store.Out.Edited, store.Now)
		for _, price := range store.Out.Prices {
			pipeline.Prices.Emit(w.tx, &schemas.PriceEvent{Event: &schemas.PriceEvent_Price{Price: price}})
		}
		for _, event := range store.Out.Events {
			pipeline.Prices.Emit(w.tx, &schemas.PriceEvent{Event: &schemas.PriceEvent_Store{Store: event}})
		}
		if at := store.WakeAt(); at.IsZero() {
			w.tx.StopTimer(store.Name)
		} else {
			w.tx.SetTimer(store.Name, at)
		}
	}
	w.items.unmarkSettled()
}

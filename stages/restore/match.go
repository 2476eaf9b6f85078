package restore

import (
	"context"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/flights/fareboard"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages"
	"github.com/pricetide/pricetide/stages/guard"
	guardrules "github.com/pricetide/pricetide/stages/internal/rules/guard"
	matchrules "github.com/pricetide/pricetide/stages/internal/rules/match"
	"github.com/pricetide/pricetide/stages/match"
)

func (r *restorer) replayPrices(ctx context.Context, until pipeline.Mark, visit func(*schemas.PriceEvent)) error {
	return pipeline.Prices.Replay(ctx, r.p, until, func(records []pipeline.Record[*schemas.PriceEvent]) error {
		for _, record := range records {
			visit(record.Event)
		}
		return nil
	})
}

func (r *restorer) hasDeparted(item *schemas.Item) bool {
	return item.GetFlight() != nil && fareboard.HasDeparted(item.GetFlight().GetDays(), r.now)
}

// guard recalls each item from its verdicts. The evidence about stores is gone, so only an operator can end a pause.
func (r *restorer) guard(ctx context.Context) error {
	items, healths, evidence := map[uint64]*state.GuardItem{}, map[string]*state.StoreHealth{}, map[string]*state.Evidence{}
	err := r.replayPrices(ctx, pipeline.AtEnd(), func(event *schemas.PriceEvent) {
		switch price, news := event.GetPrice(), event.GetStore(); {
		case price != nil && !r.hasDeparted(price.GetItem()):
			guardrules.Rules(r.Config.Guard).Restore(entry(items, price.GetItem().GetId()), price)
		case news.GetAction() == schemas.StoreAction_STORE_ACTION_RESUME:
			entry(healths, news.GetStore()).Pause = nil
		case news != nil:
			entry(healths, news.GetStore()).Pause = &state.Pause{
				SinceMs: news.GetAtMs(), NotifiedAtMs: news.GetAtMs(), Reason: news.GetReason(), Detail: news.GetDetail(), Suspects: news.GetSuspects(),
			}
		}
	})
	if err != nil {
		return err
	}
	for id, item := range items {
		store := item.GetItem().GetStore()
		health := entry(healths, store)
		if guardrules.CountsForStore(item.GetItem()) {
			health.Items++
			guardrules.RestoreSample(entry(evidence, store), item)
		}
		if item.GetHeld() != nil && item.GetHoldState() == state.HoldState_HOLD_STATE_QUARANTINED {
			entry(evidence, store).Quarantined = append(evidence[store].GetQuarantined(), id)
		}
	}
	if err := stages.Latest(r.p).AddStoreNames(ctx, slices.Collect(maps.Keys(healths)), nil); err != nil {
		return err
	}
	return pipeline.Changes.Restore(ctx, r.p, guard.Name, pipeline.AtCommit(guard.Name), func(txFor func(string) *pipeline.Tx) {
		for id, item := range items {
			tx := txFor(item.GetItem().GetStore())
			if guard.Items.Put(tx, ident.Pack(id), item); !guardrules.Rules(r.Config.Guard).IsSettled(item, item.GetChangedAtMs()) {
				guard.Unsettled.Put(tx, ident.Pack(id), &emptypb.Empty{})
			}
		}
		for store, health := range healths {
			tx := txFor(store)
			guard.Stores.Put(tx, store, health)
			guard.Evidence.Put(tx, store, entry(evidence, store))
			tx.SetTimer(store, r.now)
		}
	})
}

// match gives the stage its standings as they were at its last commit, and what each watch was told.
func (r *restorer) match(ctx context.Context, tolds map[toldRef]*state.AlertLog) error {
	standings, boards := map[latest.Ref]*state.ItemPrice{}, map[uint64]*state.Board{}
	recall := func(item *schemas.Item, price *schemas.Price, apply func(*state.ItemPrice)) {
		if r.hasDeparted(item) {
			return
		}
		standing := entry(standings, latest.RefOf(item))
		if apply(standing); item.GetFlight() != nil {
			matchrules.UpdateBoard(entry(boards, item.SubjectID()), item, standing, price, r.now)
		}
	}
	err := r.replayPrices(ctx, pipeline.AtCommit(match.Name), func(event *schemas.PriceEvent) {
		switch event := event.GetEvent().(type) {
		case *schemas.PriceEvent_Price:
			recall(event.Price.GetItem(), event.Price, func(s *state.ItemPrice) { matchrules.New(r.Config).Apply(s, event.Price) })
		case *schemas.PriceEvent_History:
			recall(event.History.GetItem(), nil, func(s *state.ItemPrice) { matchrules.Import(s, event.History) })
		case *schemas.PriceEvent_Outage:
			// One that lasts is found again by dedup, which has forgotten it and so would never end this one.
		}
	})
	if err != nil {
		return err
	}
	// What was last pushed or imported before the topic's oldest record is only in ClickHouse.
	err = eachLatest(ctx, r.ClickHouse, func(history *schemas.History) {
		if item := history.GetItem(); standings[latest.RefOf(item)].GetCurrent() == nil {
			recall(item, nil, func(s *state.ItemPrice) { matchrules.Import(s, history) })
		}
	})
	if r.Items, r.Told = len(standings), len(tolds); err != nil {
		return err
	}
	return pipeline.Prices.Restore(ctx, r.p, match.Name, pipeline.AtCommit(match.Name), func(txFor func(string) *pipeline.Tx) {
		for ref, standing := range standings {
			match.Prices.Put(txFor(ident.Format(ref.SubjectID)), ident.Pack(ref.ItemID), standing)
		}
		for route, board := range boards {
			match.Boards.Put(txFor(ident.Format(route)), ident.Pack(route), board)
		}
		for ref, told := range tolds {
			match.AlertLogs.Put(txFor(ident.Format(r.watched[ref.watch])), latest.AlertLogKey(ref.watch, ref.kind), told)
		}
	})
}

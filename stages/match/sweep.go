package match

import (
	"context"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/flights/fareboard"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/internal/rules/clock"
	rules "github.com/pricetide/pricetide/stages/internal/rules/match"
)

// suppliedLife takes the place of latest.IdleLife for a price that was pushed or imported. Nothing
// could fetch it again for a new watch, so it outlasts a season that comes once a year.
const suppliedLife = 400 * 24 * time.Hour

// sweeper ends the state that no record or timer will.
type sweeper struct{ catalog *catalog.Catalog }

// forgetIdleItems drops departed fares, and products that have long had neither a reading nor a watch.
func (s sweeper) forgetIdleItems(ctx context.Context, page *pipeline.Page[*state.ItemPrice]) error {
	var idle []uint64
	for key, standing := range page.Values {
		switch flight := standing.GetItem().GetFlight(); {
		case flight != nil:
			if fareboard.HasDeparted(flight.GetDays(), page.Now) {
				Prices.Delete(page.Tx, key)
			}
		case standing.GetUpdatedAtMs() == 0 && standing.GetCurrent().GetSource() == schemas.Source_SOURCE_IMPORT:
			// Its readings may be years older than the import, so its life counts from now.
			standing.UpdatedAtMs = page.Now.UnixMilli()
			Prices.Put(page.Tx, key, standing)
		case isIdle(standing, page.Now):
			idle = append(idle, ident.Unpack(key, 0))
		}
	}
	unwatched, err := s.catalog.Unwatched(ctx, idle)
	if err != nil {
		return err
	}
	for _, id := range unwatched {
		Prices.Delete(page.Tx, ident.Pack(id))
	}
	return nil
}

func isIdle(standing *state.ItemPrice, now time.Time) bool {
	quote := standing.GetCurrent()
	lastMs := max(standing.GetUpdatedAtMs(), standing.GetSeenAtMs(), standing.GetHeldAtMs(), quote.GetDecidedAtMs())
	if quote != nil && !clock.IsPolled(quote.GetSource()) {
		return now.Sub(time.UnixMilli(lastMs)) > suppliedLife
	}
	return latest.IsIdle(lastMs, now)
}

// pruneBoards has the boards that hold a departed fare pruned. A restored board has no timer to do so.
func (sweeper) pruneBoards(_ context.Context, page *pipeline.Page[*state.Board]) error {
	for key, board := range page.Values {
		if departed, _ := rules.Prune(board, page.Now); len(departed) > 0 {
			page.Tx.SetTimer(string(pruneKey(ident.Unpack(key, 0))), atOnce)
		}
	}
	return nil
}

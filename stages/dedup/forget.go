package dedup

import (
	"context"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/pipeline"
)

// forgetIdle drops the items that are no longer checked or watched. Such an item's next reading counts as a change.
func (d deduper) forgetIdle(ctx context.Context, page *pipeline.Page[*state.LastCheck]) error {
	var idle []uint64
	for key, last := range page.Values {
		if latest.IsIdle(last.GetCheckedAtMs(), page.Now) {
			idle = append(idle, ident.Unpack(key, 0))
		}
	}
	abandoned, err := d.latest.Abandoned(ctx, idle)
	if err != nil {
		return err
	}
	for _, id := range abandoned {
		LastChecks.Delete(page.Tx, ident.Pack(id))
	}
	return nil
}

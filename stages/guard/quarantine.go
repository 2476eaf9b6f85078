package guard

import (
	"context"

	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/pipeline"
	rules "github.com/pricetide/pricetide/stages/internal/rules/guard"
)

// saveQuarantined moves the items that a batch has quarantined from the evidence to the table.
func saveQuarantined(tx *pipeline.Tx, store *rules.Judge) {
	table := Quarantined(store.Name)
	for _, id := range store.Evidence.GetQuarantined() {
		table.Put(tx, ident.Pack(id), &emptypb.Empty{})
		store.Evidence.HasQuarantineTable = true
	}
	store.Evidence.Quarantined = nil
}

// takeQuarantined moves as many items as one batch can review back to the evidence, once the pause has ended.
func takeQuarantined(ctx context.Context, tx *pipeline.Tx, store *rules.Judge) error {
	evidence := store.Evidence
	room := rules.MaxReview - len(evidence.GetReview())
	if !evidence.GetHasQuarantineTable() || store.Health.GetPause() != nil || room <= 0 {
		return nil
	}
	table := Quarantined(store.Name)
	keys, err := table.SomeKeys(ctx, tx, room)
	if err != nil {
		return err
	}
	for _, key := range keys {
		table.Delete(tx, key)
		evidence.Review = append(evidence.Review, ident.Unpack(key, 0))
	}
	evidence.HasQuarantineTable = len(keys) == room
	return nil
}

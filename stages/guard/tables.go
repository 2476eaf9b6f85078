package guard

import (
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/pipeline"
)

// Name names the stage's consumer group and its keys in Redis.
const Name = "guard"

var (
	// Items holds each item's accepted and held readings, by packed item id.
	Items = pipeline.Table[*state.GuardItem]{Stage: Name, Name: "items"}
	// Unsettled marks the keys of Items that even a routine check must load.
	Unsettled = pipeline.Table[*emptypb.Empty]{Stage: Name, Name: "unsettled"}
	// Stores holds whether each store is paused, by its name.
	Stores = pipeline.Table[*state.StoreHealth]{Stage: Name, Name: "stores"}
	// Evidence holds each store's recent checks, by its name.
	Evidence = pipeline.Table[*state.Evidence]{Stage: Name, Name: "evidence"}
)

// Quarantined gives the table that marks, by packed item id, the items that wait for a store's pause to end.
// They can be many, so they are kept out of Evidence, which every batch reads and writes whole.
func Quarantined(store string) pipeline.Table[*emptypb.Empty] {
	return pipeline.Table[*emptypb.Empty]{Stage: Name, Name: "quarantined:" + store}
}

package guard

import (
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/pipeline"
)

// Name names the stage's consumer group and its keys in Redis.
const Name = "guard"

// The stage has two kinds of timer. A store's timer has the store's name as its key, and fires when the store needs a
// review. A fare's timer has fareTimerPrefix and the packed item id, and fires once the flight has left. No store's
// name begins with the prefix.
const fareTimerPrefix = "\x00"

var (
	// Items holds each item's accepted and held readings, by packed item id.
	Items = pipeline.Table[*state.GuardItem]{Stage: Name, Name: "items"}
	// Unsettled marks, by packed item id, the items that must be loaded even for a routine check.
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

package latest

import (
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// The tables that are read or restored from outside their stages. The key is a packed item id unless it says otherwise.
var (
	Seen      = pipeline.Table[*state.Seen]{Stage: "dedup", Name: "items"}
	Standings = pipeline.Table[*state.Standing]{Stage: "match", Name: "items"}
	// Boards is keyed by packed route id.
	Boards  = pipeline.Table[*state.Board]{Stage: "match", Name: "boards"}
	Guarded = pipeline.Table[*state.Guarded]{Stage: "guard", Name: "items"}
	// Unsettled marks the items of Guarded that even a routine check must load.
	Unsettled = pipeline.Table[*emptypb.Empty]{Stage: "guard", Name: "unsettled"}
	// Evidence is keyed by store.
	Evidence = pipeline.Table[*state.Evidence]{Stage: "guard", Name: "evidence"}
	// Inboxes and their timers are keyed by packed user id, and Jobs and theirs by packed message id.
	Inboxes = pipeline.Table[*state.Inbox]{Stage: "notify", Name: "inboxes"}
	Jobs    = pipeline.Table[*state.Job]{Stage: "send", Name: "jobs"}
	// Digests is keyed by packed user id and time.
	Digests = pipeline.Table[*state.Digest]{Stage: "send", Name: "digests"}
	// Tolds is keyed by ToldKey.
	Tolds = pipeline.Table[*state.Told]{Stage: "match", Name: "told"}
)

// ToldKey names what one watch was told, of one kind.
func ToldKey(watchID uint64, kind schemas.AlertKind) string {
	return ident.Pack(watchID) + string(rune(kind))
}

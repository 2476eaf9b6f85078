package dedup

import (
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/pipeline"
)

// Name names the stage's consumer group and its keys in Redis.
const Name = "dedup"

// LastChecks holds each item's last check and price hash, by packed item id.
var LastChecks = pipeline.Table[*state.LastCheck]{Stage: Name, Name: "items"}

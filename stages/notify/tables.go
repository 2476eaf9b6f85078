package notify

import (
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/pipeline"
)

// The role is two stages. Each name is that of a consumer group and of its keys in Redis.
const (
	// GatherName is the stage that gathers alerts into messages.
	GatherName = "notify"
	// SendName is the stage that sends the messages.
	SendName = "send"
)

var (
	// Inboxes holds each user's waiting alerts. It and its timers are keyed by packed user id.
	Inboxes = pipeline.Table[*state.Inbox]{Stage: GatherName, Name: "inboxes"}
	// Jobs holds the messages that are still to be sent. It and its timers are keyed by packed message id.
	Jobs = pipeline.Table[*state.Job]{Stage: SendName, Name: "jobs"}
	// Digests holds which alerts of a digest have reached no channel yet, by packed user id and time.
	Digests = pipeline.Table[*state.Digest]{Stage: SendName, Name: "digests"}
)

package notify

import (
	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// The role is two stages. Each name is that of a consumer group and of its keys in Redis.
const (
	// GatherName is the stage that gathers alerts into messages.
	GatherName = "notify"
	// SendName is the stage that sends the messages.
	SendName = "send"
)

// The tables of the gather stage.
var (
	// Inboxes holds each user's waiting alerts. It and its timers are keyed by packed user id.
	Inboxes = pipeline.Table[*state.Inbox]{Stage: GatherName, Name: "inboxes"}
	// overflowAlerts holds the older alerts of large inboxes. It is keyed by watchKey,
	// so that a newer alert finds the one that it replaces.
	overflowAlerts = pipeline.Table[*schemas.Alert]{Stage: GatherName, Name: "parked"}
	// overflowPages lists each inbox's overflow alerts in order, by packed user id and page number, oldest first.
	overflowPages = pipeline.Table[*state.InboxPage]{Stage: GatherName, Name: "pages"}
)

// The tables of the send stage.
var (
	// Jobs holds the messages that are still to be sent. It and its timers are keyed by packed message id.
	Jobs = pipeline.Table[*state.Job]{Stage: SendName, Name: "jobs"}
	// Digests holds which alerts of a digest have reached no channel yet, by packed user id and time.
	Digests = pipeline.Table[*state.Digest]{Stage: SendName, Name: "digests"}
	// failureRuns counts a watch's alerts in a row that reached no channel, by watchKey.
	// The gather stage reads it, to back off from channels that keep failing.
	failureRuns = pipeline.Table[*state.FailureRun]{Stage: SendName, Name: "failures"}
	// queuedAlerts holds the sorted ids of the alerts that were lately in messages, by packed user id.
	// The gather stage reads it, so as not to send them twice after Redis has gone back in time.
	// It belongs to the send stage, which then reads those messages again and so fills it again.
	queuedAlerts = pipeline.Table[*state.QueuedAlerts]{Stage: SendName, Name: "queued"}
)

// watchKey names an alert's watch and kind. It is the key of the watch's alert log too.
func watchKey(alert *schemas.Alert) string {
	return latest.AlertLogKey(alert.GetWatchId(), alert.GetKind())
}

// jobKey is the key of a message's job and of that job's timer.
func jobKey(job *state.Job) string { return ident.Pack(job.GetMessage().GetId()) }

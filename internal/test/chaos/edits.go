package chaos

import _ "embed"

// edit replaces text that occurs once in a file. Without old, it adds the file.
type edit struct{ file, old, new string }

// stormVariable names the file whose presence turns flakySource on.
const stormVariable = "CHAOS_STORM_FILE"

//go:embed flaky.go.txt
var flakySource string

// flakyProduce is in every build. It interrupts a stage between saving its outputs and noting
// that they were produced, an instant so short that a kill seldom lands in it.
var flakyProduce = []edit{
	{file: "pipeline/flaky.go", new: flakySource},
	{"pipeline/partition.go", "pt.consumer.p.broker.Produce(", "flaky(pt.consumer.p.broker.Produce)("},
}

// sabotage removes one safeguard.
var sabotage = map[string][]edit{
	// Outputs that were saved, and perhaps never produced, are forgotten.
	"outbox": {
		{"pipeline/partition.go", "return pt.flush(ctx, outbox)", "outbox.Reset(); return pt.flush(ctx, outbox)"},
		{"pipeline/recovery.go", "return pt.flush(ctx, outbox)", "outbox.Reset(); return pt.flush(ctx, outbox)"},
	},
	// Outputs that were produced twice are taken twice. Any of these checks alone would stop a repeated alert.
	"dedup": {
		{"pipeline/internal/checkpoint/origin.go", "sequence <= x.GetSeen()[origin]", "false"},
		{"stages/internal/rules/notify/inbox.go", "if slices.Contains(recent,", "if false && slices.Contains(recent,"},
		{"stages/internal/rules/notify/queued.go", "isRecent || isEarlier", "(isRecent || isEarlier) && false"},
	},
	// A price that should be held for a second look is accepted at once.
	"hold": {
		{"stages/internal/rules/guard/change.go", "j.hold(item, reading)", "j.accept(item, reading, reason)"},
	},
	// An email that the server may have taken is sent again.
	"email": {
		{"internal/channel/smtp.go", "Result: schemas.Result_RESULT_UNKNOWN", "Result: schemas.Result_RESULT_RETRY"},
	},
}

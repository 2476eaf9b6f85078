package chaos

import (
	"slices"
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	want := truth{prices: map[string][]cents{"kettle": {100, 80, 101}}, owed: map[string][]cents{"w": {80}}}
	receive := func(watchID string, price cents, id, messageID string) func(*evidence) {
		return func(e *evidence) {
			e.receipts, e.sent = append(e.receipts, receipt{drop{watchID, price}, id, messageID}), append(e.sent, id)
		}
	}
	for name, test := range map[string]struct {
		alter func(*evidence)
		want  string
	}{
		"repeat under one id":  {receive("w", 80, "n", "m"), ""},
		"unacknowledged watch": {receive("x", 80, "n2", "m2"), ""},
		"told twice":           {receive("w", 80, "n2", "m2"), "second notification"},
		"repeat, new id":       {receive("w", 80, "n", "m2"), "repeat under another webhook-id"},
		"told of a rise":       {receive("w", 101, "n2", "m2"), "false notification"},
		"not told":             {func(e *evidence) { e.receipts = nil }, "lost notification"},
		"watch gone":           {func(e *evidence) { e.watches = nil }, "lost watch"},
		"delivery unrecorded":  {func(e *evidence) { e.sent = nil }, "delivery missing from history"},
		"change lost":          {func(e *evidence) { e.changes["kettle"] = []cents{100, 101} }, "wrong changes"},
		"change doubled":       {func(e *evidence) { e.changes["kettle"] = []cents{100, 80, 80, 101} }, "wrong changes"},
		"low missed":           {func(e *evidence) { e.rollups["kettle"] = rollup{100, 100, 101, 101} }, "wrong rollup"},
	} {
		t.Run(name, func(t *testing.T) {
			got := evidence{
				watches: []string{"w"},
				changes: map[string][]cents{"kettle": {100, 80, 101}},
				rollups: map[string]rollup{"kettle": {100, 80, 101, 101}},
			}
			receive("w", 80, "n", "m")(&got)
			test.alter(&got)
			var kinds []string
			for _, violation := range check(want, got) {
				kind, _, _ := strings.Cut(violation, ":")
				kinds = append(kinds, kind)
			}
			if strings.Join(kinds, ", ") != test.want {
				t.Errorf("violations = %q, want %q", kinds, test.want)
			}
		})
	}
}

func TestPlanFollowsFromItsSeed(t *testing.T) {
	targets := []*target{{name: "a", weight: 1}, {name: "b", weight: 3, volume: "b"}}
	if !slices.Equal(plan(1, 50, targets), plan(1, 50, targets)) || slices.Equal(plan(1, 50, targets), plan(2, 50, targets)) {
		t.Error("a plan must be the same for one seed, and differ for another")
	}
}

package chaos

import (
	"slices"
	"strings"
	"testing"
)

// Users 0 and 2 have webhooks, and user 1 reads email. All prices are of item 7.
const high, low, highAgain, glitch cents = 10007, 8007, 10107, 4007

func cleanFinding() comparison {
	hook, mail := drop{0, low}, drop{1, low}
	return comparison{
		want: truth{
			prices:   map[string][]cents{"kettle": {high, low, highAgain}},
			watches:  map[watch]string{{0, 7}: "w0", {1, 7}: "w1"},
			owed:     map[drop]bool{hook: true, mail: true},
			accounts: []string{"new"}, revoked: []string{"old"},
		},
		got: evidence{
			receipts: []receipt{{hook, "n", "m"}, {mail, "", "e"}},
			watches:  map[string]bool{"w0": true, "w1": true},
			works:    map[string]bool{"new": true},
			changes:  map[string][]cents{"kettle": {high, low, highAgain}},
			rollups:  map[string]rollup{"kettle": {high, low, highAgain, highAgain}},
			sent:     map[drop]bool{hook: true, mail: true},
			unknown:  map[drop]bool{},
		},
	}
}

func receive(owner int, price cents, id, messageID string) func(*comparison) {
	return func(f *comparison) {
		f.got.receipts = append(f.got.receipts, receipt{drop{owner, price}, id, messageID})
	}
}

func miss(owner int) func(*comparison) {
	return func(f *comparison) {
		f.got.receipts = slices.DeleteFunc(f.got.receipts, func(r receipt) bool { return r.owner == owner })
	}
}

func doubt(owner int) func(*comparison) {
	return func(f *comparison) {
		delete(f.got.sent, drop{owner, low})
		f.got.unknown[drop{owner, low}] = true
	}
}

// moreEmails adds four that arrive, so that one which does not is within the bound.
func moreEmails(f *comparison) {
	for price := low + dollar; price <= low+4*dollar; price += dollar {
		for owner := range 2 {
			f.want.owed[drop{owner, price}], f.got.sent[drop{owner, price}] = true, true
			receive(owner, price, price.String(), price.String())(f)
		}
	}
}

func history(prices ...cents) func(*comparison) {
	return func(f *comparison) { f.got.changes["kettle"] = prices }
}

func TestCheck(t *testing.T) {
	type changes = []func(*comparison)
	for name, test := range map[string]struct {
		alter changes
		want  string
	}{
		"all is well":            {nil, ""},
		"repeat under one id":    {changes{receive(0, low, "n", "m")}, ""},
		"unacknowledged watch":   {changes{receive(2, low, "n2", "m2")}, ""},
		"email came in doubt":    {changes{doubt(1)}, ""},
		"email lost":             {changes{miss(1)}, "lost notification"},
		"every email in doubt":   {changes{miss(1), doubt(1)}, "too many emails given up"},
		"one email in doubt":     {changes{miss(1), doubt(1), moreEmails}, ""},
		"webhook in doubt":       {changes{miss(0), doubt(0)}, "lost notification"},
		"not notified":           {changes{miss(0)}, "lost notification"},
		"notified twice":         {changes{receive(0, low, "n2", "m2")}, "second notification"},
		"repeat, new id":         {changes{receive(0, low, "n", "m2")}, "repeat under another webhook-id"},
		"one email twice":        {changes{receive(1, low, "", "e")}, "second email"},
		"notified of a rise":     {changes{receive(0, highAgain, "n2", "m2")}, "false notification"},
		"unknown watch misled":   {changes{receive(2, glitch, "n2", "m2")}, "false notification"},
		"change lost":            {changes{history(high, highAgain)}, "wrong changes"},
		"change doubled":         {changes{history(high, low, low, highAgain)}, "wrong changes"},
		"glitch in history":      {changes{history(high, glitch, low, highAgain)}, "wrong changes"},
		"low missed":             {changes{func(f *comparison) { f.got.rollups = nil }}, "wrong rollup"},
		"watch gone":             {changes{func(f *comparison) { delete(f.got.watches, "w1") }}, "lost watch"},
		"user gone":              {changes{func(f *comparison) { f.got.works["new"] = false }}, "lost user"},
		"revoked token restored": {changes{func(f *comparison) { f.got.works["old"] = true }}, "revoked token works"},
		"delivery unrecorded": {
			changes{func(f *comparison) { delete(f.got.sent, drop{0, low}) }}, "delivery missing from history",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := cleanFinding()
			for _, alter := range test.alter {
				alter(&f)
			}
			var kinds []string
			for _, violation := range f.violations() {
				kind, _, _ := strings.Cut(violation, ":")
				kinds = append(kinds, kind)
			}
			if strings.Join(kinds, ", ") != test.want {
				t.Errorf("violations = %q, want %q", kinds, test.want)
			}
		})
	}
}

func TestAViolationLeadsToItsTrace(t *testing.T) {
	f := cleanFinding()
	miss(1)(&f)
	if got, ok := dropIn(f.violations()[0]); !ok || got != (drop{1, low}) {
		t.Errorf("%q is about %v, want %v", f.violations()[0], got, drop{1, low})
	}
}

func TestPlanFollowsFromItsSeed(t *testing.T) {
	targets := []*target{{name: "a", weight: 1}, {name: "b", weight: 3, volume: "b"}}
	first := plan(1, 50, targets)
	if !slices.Equal(first, plan(1, 50, targets)) || slices.Equal(first, plan(2, 50, targets)) {
		t.Error("a plan must be the same for one seed, and differ for another")
	}
}

func TestEveryDamageIsPlannedAndTheBrokerIsLostLast(t *testing.T) {
	for seed := range uint64(20) {
		planned, err := planDamage(Options{Seed: seed, Damage: "all"})
		if err != nil || len(planned) != len(damages) || planned[len(planned)-1].name != "broker-lost" {
			t.Fatalf("seed %d plans %v, %v", seed, planned, err)
		}
	}
}

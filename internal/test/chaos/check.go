package chaos

import (
	"fmt"
	"math"
	"slices"
)

// cents is a price in US cents. No price is shown twice, and its last two digits are the number of its item.
type cents int64

const (
	dollar   cents = 100
	maxItems       = int64(dollar)
)

// maxUnknownPercent bounds the emails that may be missing because a fault hit them in the act of sending.
// Without a bound, a stack that sent none and called them all unknown would pass.
const maxUnknownPercent = 20

func centsOf(dollars float64) cents { return cents(math.Round(dollars * float64(dollar))) }

func (c cents) String() string { return fmt.Sprintf("%d.%02d", c/dollar, c%dollar) }

// watch is a user's watch of an item, by their numbers.
type watch struct{ owner, item int }

// drop is a low price that one user is to be notified of.
type drop struct {
	owner int
	price cents
}

func (d drop) watch() watch { return watch{d.owner, int(d.price % dollar)} }

func (d drop) String() string { return fmt.Sprintf("user %d at %v", d.owner, d.price) }

// receipt is one notification as a receiver got it. An email does not give the notification's id.
type receipt struct {
	drop
	id, messageID string
}

type rollup struct{ open, low, high, close cents }

// truth is what the shops and airlines did, and what the API acknowledged.
type truth struct {
	// prices has each item's prices in order, by the item's name. Glitches are left out.
	prices map[string][]cents
	// watches has the ids of the watches that the API acknowledged.
	watches map[watch]string
	// owed has the drops that must be notified.
	owed map[drop]bool
	// accounts and revoked are tokens that must work, and that must not.
	accounts, revoked []string
}

// evidence is what the users and an analyst see.
type evidence struct {
	receipts []receipt
	// watches has the watches that the API lists, by id.
	watches map[string]bool
	// works says of each token in the truth whether the API takes it.
	works   map[string]bool
	changes map[string][]cents
	rollups map[string]rollup
	// sent and unknown hold the drops whose notifications have those statuses in ClickHouse.
	sent, unknown map[drop]bool
}

// comparison is the truth and the evidence at one moment.
type comparison struct {
	want truth
	got  evidence
}

// violations lists each way in which the evidence departs from the truth, as a kind, a colon and the case.
func (f comparison) violations() []string {
	all := slices.Concat(f.checkAccounts(), f.checkOwed(), f.checkReceipts(), f.checkHistory())
	slices.Sort(all)
	return all
}

func (f comparison) checkAccounts() (violations []string) {
	for _, id := range f.want.watches {
		if !f.got.watches[id] {
			violations = append(violations, "lost watch: "+id)
		}
	}
	for i, token := range f.want.accounts {
		if !f.got.works[token] {
			violations = append(violations, fmt.Sprintf("lost user: number %d of those added during the faults", i+1))
		}
	}
	for i, token := range f.want.revoked {
		if f.got.works[token] {
			violations = append(violations, fmt.Sprintf("revoked token works: number %d", i+1))
		}
	}
	return violations
}

// missing gives the drops that were owed and never received.
// Those that are unknown are emails whose outcome the stack admits that it does not know.
func (f comparison) missing() (lost, unknown []drop) {
	received := map[drop]bool{}
	for _, r := range f.got.receipts {
		received[r.drop] = true
	}
	for d := range f.want.owed {
		switch {
		case received[d]:
		case f.isExcused(d):
			unknown = append(unknown, d)
		default:
			lost = append(lost, d)
		}
	}
	return lost, unknown
}

func (f comparison) isExcused(d drop) bool { return readsEmail(d.owner) && f.got.unknown[d] }

func (f comparison) emailsOwed() (count int) {
	for d := range f.want.owed {
		if readsEmail(d.owner) {
			count++
		}
	}
	return count
}

func (f comparison) checkOwed() (violations []string) {
	lost, unknown := f.missing()
	for _, d := range lost {
		violations = append(violations, fmt.Sprintf("lost notification: %v", d))
	}
	if emails := f.emailsOwed(); 100*len(unknown) > maxUnknownPercent*emails {
		violations = append(violations, fmt.Sprintf("too many emails given up: %d of %d", len(unknown), emails))
	}
	return violations
}

func (f comparison) checkReceipts() (violations []string) {
	first := map[drop]receipt{}
	for _, r := range f.got.receipts {
		var kind string
		if earlier, repeated := first[r.drop]; repeated {
			kind = violationOfRepeat(earlier, r)
		} else {
			first[r.drop] = r
			kind = f.violationOfFirst(r.drop)
		}
		if kind != "" {
			violations = append(violations, fmt.Sprintf("%s: %v", kind, r.drop))
		}
	}
	return violations
}

func violationOfRepeat(earlier, r receipt) string {
	switch {
	case readsEmail(r.owner):
		return "second email"
	case earlier.id != r.id:
		return "second notification"
	case earlier.messageID != r.messageID:
		return "repeat under another webhook-id"
	}
	return ""
}

func (f comparison) violationOfFirst(d drop) string {
	// A request that failed may still have made a watch, of unknown age. It too may fire only at real lows.
	_, acknowledged := f.want.watches[d.watch()]
	switch {
	case acknowledged && !f.want.owed[d], !f.want.owed[drop{0, d.price}]:
		return "false notification"
	case acknowledged && !f.got.sent[d] && !f.isExcused(d):
		return "delivery missing from history"
	}
	return ""
}

func (f comparison) checkHistory() (violations []string) {
	for name, prices := range f.want.prices {
		if got := f.got.changes[name]; !slices.Equal(got, prices) {
			violations = append(violations, fmt.Sprintf("wrong changes: %s has %v, want %v", name, got, prices))
		}
		want := rollup{prices[0], slices.Min(prices), slices.Max(prices), prices[len(prices)-1]}
		if got := f.got.rollups[name]; got != want {
			violations = append(violations, fmt.Sprintf("wrong rollup: %s has %v cents, want %v", name, got, want))
		}
	}
	return violations
}

func (f comparison) summary() string {
	changes := 0
	for _, prices := range f.want.prices {
		changes += len(prices)
	}
	received := map[drop]bool{}
	for _, r := range f.got.receipts {
		received[r.drop] = true
	}
	_, unknown := f.missing()
	repeats := len(f.got.receipts) - len(received)
	return fmt.Sprintf("%d watches, %d changes, %d notifications (%d by email, %d of them given up) and %d repeats",
		len(f.want.watches), changes, len(f.want.owed), f.emailsOwed(), len(unknown), repeats)
}

package match

import (
	"context"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/base/watchlist"
	"github.com/pricetide/pricetide/internal/flights/fareboard"
	"github.com/pricetide/pricetide/internal/view/catalog"
	rules "github.com/pricetide/pricetide/stages/internal/rules/match"
)

const (
	// batchEntries is shared among a batch's walks, which bounds its memory and its outbox.
	batchEntries = 10_000
	minPage      = 16
)

// atOnce is a timer that even a lagging partition has passed.
var atOnce = time.UnixMilli(1)

// walks are the range reads of a batch, one page each, in the order that they were started.
type walks struct {
	keys   []timerKey
	sweeps map[timerKey]*state.WatchScan
	// saved marks those that an earlier batch left unfinished.
	saved map[timerKey]bool
}

// start replaces a walk under way: a newer price begins again from the lowest target.
func (w *walks) start(key timerKey, sweep *state.WatchScan) {
	if w.sweeps == nil {
		w.sweeps, w.saved = map[timerKey]*state.WatchScan{}, map[timerKey]bool{}
	}
	if w.sweeps[key] == nil {
		w.keys = append(w.keys, key)
	}
	w.sweeps[key] = sweep
}

// resume takes up what the timers stand for.
func (m *matcher) resume(ctx context.Context) error {
	var unfinished []string
	for _, key := range m.Timers {
		switch timer := timerKey(key); timer.kind() {
		case walkTimer:
			unfinished = append(unfinished, key)
		case pruneTimer:
			m.editBoard(timer.subject())
		default:
			m.requests = append(m.requests, request{Ref: timer.ref(), waited: true})
		}
	}
	stored, err := savedScans.Load(ctx, m.Tx, unfinished)
	if err != nil {
		return err
	}
	for key, sweep := range stored {
		m.walks.start(timerKey(key), sweep)
		m.walks.saved[timerKey(key)] = true
		savedScans.Delete(m.Tx, key)
	}
	return nil
}

func (m *matcher) walk(ctx context.Context) error {
	var (
		keys  []timerKey
		spans []catalog.Span
	)
	for _, key := range m.walks.keys {
		if span, ok := m.spanOf(key); ok {
			keys, spans = append(keys, key), append(spans, span)
		}
	}
	if len(spans) == 0 {
		return nil
	}
	pages, err := m.catalog.Targets(ctx, spans)
	if err != nil {
		return err
	}
	for i, page := range pages {
		key, sweep := keys[i], m.walks.sweeps[keys[i]]
		for _, entry := range page.Entries {
			m.visit(key.subject(), sweep, entry)
		}
		if page.Next != "" {
			sweep.After = []byte(page.Next)
			savedScans.Put(m.Tx, string(key), sweep)
			m.Tx.SetTimer(string(key), atOnce)
		}
	}
	return nil
}

func (m *matcher) visit(subject uint64, sweep *state.WatchScan, entry watchlist.Entry) {
	if silent := sweep.GetExplain(); silent != nil {
		if alert := rules.Explain(entry, silent, m.Now); alert != nil {
			m.withhold(alert, silent.GetReason())
		}
		return
	}
	switch rules.VisitOf(sweep, entry, func() *fareboard.Pick { return m.ranking(subject).Pick(entry.Dates, entry.Currency) }) {
	case rules.Pass:
	case rules.DecideAsNews:
		m.cases = append(m.cases, m.caseOf(subject, entry, 0, false))
	case rules.DecideAsBefore:
		m.cases = append(m.cases, m.caseOf(subject, entry, m.Now.UnixMilli()+1, true))
	case rules.LookUp:
		m.requests = append(m.requests, request{Ref: catalog.Ref{SubjectID: subject, WatchID: entry.WatchID}})
	}
}

func (m *matcher) spanOf(key timerKey) (catalog.Span, bool) {
	// Long walks share a budget of their own, so a flood of small ones cannot slow them.
	sharing := len(m.walks.keys)
	if m.walks.saved[key] {
		sharing = len(m.walks.saved)
	}
	sweep := m.walks.sweeps[key]
	from, to, ok := m.rules.ScanTargets(sweep, m.standing(key.subject()))
	return catalog.Span{SubjectID: key.subject(), From: from, To: to, After: string(sweep.GetAfter()), Limit: max(batchEntries/sharing, minPage)}, ok
}

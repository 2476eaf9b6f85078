package match

import (
	"context"
	"slices"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/internal/base/watchlist"
	"github.com/pricetide/pricetide/internal/flights/fareboard"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/pipeline"
	rules "github.com/pricetide/pricetide/stages/internal/rules/match"
)

// request is for one watch to be matched, though no price came.
type request struct {
	catalog.Ref
	// withdrawn is an alert that no longer counts.
	withdrawn uint64
	// owner is set if the watch is known to have been deleted.
	owner uint64
	// waited is set when the watch's own timer asks.
	waited bool
}

// watchCase is a watch to decide on.
type watchCase struct {
	subject uint64
	// item is the subject itself or, on a route, the best fare that pick found. It is zero if there is none.
	item        uint64
	pick        *fareboard.Pick
	entry       watchlist.Entry
	createdAtMs int64
	// quiet is set when a watch that is not told has already been given the reason.
	quiet bool
}

func (m *matcher) lookUpRequests(ctx context.Context) error {
	if len(m.requests) == 0 {
		return nil
	}
	if err := m.withdraw(ctx); err != nil {
		return err
	}
	// Most new watches are on items that have no price yet, and so nothing to be matched against.
	m.requests = slices.DeleteFunc(m.requests, func(r request) bool { return r.owner == 0 && !m.knows(r.SubjectID) })
	refs := make([]catalog.Ref, len(m.requests))
	for i, request := range m.requests {
		refs[i] = request.Ref
	}
	watches, err := m.catalog.WatchesByRef(ctx, refs)
	if err != nil {
		return err
	}
	var deleted []request
	for _, request := range m.requests {
		switch watch := watches[request.Ref]; {
		case watch == nil:
			deleted = append(deleted, request)
		case watchlist.IsActive(watch, m.Now):
			if !request.waited {
				m.explainSoldOut(watchlist.EntryOf(watch), m.standing(request.SubjectID))
			}
			m.cases = append(m.cases, m.caseOf(request.SubjectID, watchlist.EntryOf(watch), watch.GetCreatedAtMs(), request.waited))
		}
	}
	return m.forgetWatches(ctx, deleted)
}

func (m *matcher) knows(subject uint64) bool {
	return m.standing(subject) != nil || m.board(subject) != nil
}

func (m *matcher) caseOf(subject uint64, entry watchlist.Entry, createdAtMs int64, quiet bool) watchCase {
	c := watchCase{subject: subject, item: subject, entry: entry, createdAtMs: createdAtMs, quiet: quiet}
	if entry.Dates != "" {
		c.pick = m.ranking(subject).Pick(entry.Dates, entry.Currency)
		c.item = c.pick.Best.GetItemId()
	}
	return c
}

func (m *matcher) withdraw(ctx context.Context) error {
	var (
		keys   []string
		alerts []uint64
	)
	for _, request := range m.requests {
		for _, kind := range alertKinds {
			if request.withdrawn != 0 {
				keys, alerts = append(keys, latest.AlertLogKey(request.WatchID, kind)), append(alerts, request.withdrawn)
			}
		}
	}
	told, err := AlertLogs.Load(ctx, m.Tx, keys)
	if err != nil {
		return err
	}
	for i, key := range keys {
		if rules.Withdraw(told[key], alerts[i]) {
			AlertLogs.Put(m.Tx, key, told[key])
		}
	}
	return nil
}

func (m *matcher) decide(ctx context.Context) error {
	var keys, stores []string
	for _, c := range m.cases {
		stores = append(stores, m.standing(c.item).GetItem().GetStore())
		for _, kind := range rules.KindsOf(c.entry, m.standing(c.item)) {
			keys = append(keys, latest.AlertLogKey(c.entry.WatchID, kind))
		}
	}
	told, err := AlertLogs.Load(ctx, m.Tx, keys)
	if err != nil {
		return err
	}
	if err := m.notePassedPeaks(ctx, told); err != nil {
		return err
	}
	paused, err := m.latest.PausedStores(ctx, stores)
	if err != nil {
		return err
	}
	for i, c := range m.cases {
		for _, kind := range rules.KindsOf(c.entry, m.standing(c.item)) {
			key := latest.AlertLogKey(c.entry.WatchID, kind)
			if told[key] == nil {
				told[key] = &state.AlertLog{}
			}
			if c.pick != nil && kind == drop && rules.NotePeak(told[key], c.pick) {
				AlertLogs.Put(m.Tx, key, told[key])
			}
			facts := rules.Case{Watch: c.entry, CreatedAtMs: c.createdAtMs, Price: m.standing(c.item), Pick: c.pick, StorePaused: paused[stores[i]], Now: m.Now}
			m.carryOut(c, m.rules.Decide(facts, kind, told[key]), told[key])
		}
	}
	return nil
}

func (m *matcher) carryOut(c watchCase, decision rules.Decision, told *state.AlertLog) {
	switch {
	case decision.Alert == nil:
	case decision.Withheld == "":
		AlertLogs.Put(m.Tx, latest.AlertLogKey(c.entry.WatchID, decision.Alert.GetKind()), told)
		pipeline.Alerts.Emit(m.Tx, decision.Alert)
	case !c.quiet:
		m.withhold(decision.Alert, decision.Withheld)
	}
	if !decision.RetryAt.IsZero() {
		m.Tx.SetTimer(string(watchKey(catalog.Ref{SubjectID: c.subject, WatchID: c.entry.WatchID}, decision.Alert.GetKind())), decision.RetryAt)
	}
}

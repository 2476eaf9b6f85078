package dedup

import (
	rules "github.com/pricetide/pricetide/internal/rules/dedup"
	"github.com/pricetide/pricetide/schemas"
)

// maxPackedChecks keeps a pack near 40 kB.
const maxPackedChecks = 1_000

// packer gathers checks by store, and keeps each item's events in order.
type packer struct {
	emit  func(*schemas.ChangeEvent)
	packs map[string]*pack
}

type pack struct {
	checks []*schemas.Check
	items  map[uint64]bool
}

func newPacker(emit func(*schemas.ChangeEvent)) *packer {
	return &packer{emit: emit, packs: map[string]*pack{}}
}

func (p *packer) add(result rules.Result) {
	open := p.packs[result.Store]
	switch {
	case result.Change != nil:
		if open != nil && open.items[result.Change.GetObservation().GetItem().GetId()] {
			p.close(result.Store)
		}
		p.emit(&schemas.ChangeEvent{Event: &schemas.ChangeEvent_Change{Change: result.Change}})
	case result.Check != nil:
		if open == nil {
			open = &pack{items: map[uint64]bool{}}
			p.packs[result.Store] = open
		}
		open.checks = append(open.checks, result.Check)
		open.items[result.Check.GetItemId()] = true
		if len(open.checks) == maxPackedChecks {
			p.close(result.Store)
		}
	}
}

func (p *packer) flush() {
	for store := range p.packs {
		p.close(store)
	}
}

func (p *packer) close(store string) {
	p.emit(&schemas.ChangeEvent{Event: &schemas.ChangeEvent_Checks{Checks: &schemas.Checks{Store: store, Checks: p.packs[store].checks}}})
	delete(p.packs, store)
}

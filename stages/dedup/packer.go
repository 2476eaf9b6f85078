package dedup

import (
	"github.com/pricetide/pricetide/schemas"
	rules "github.com/pricetide/pricetide/stages/internal/rules/dedup"
)

// maxPackedChecks keeps a pack near 30 kB.
const maxPackedChecks = 1_000

// packer gathers each store's runs of checks. Changes stay in their place between
// them, since the guard judges a store by the share of changes among its last checks.
type packer struct {
	emit  func(*schemas.ChangeEvent)
	packs map[string][]*schemas.Check
}

func newPacker(emit func(*schemas.ChangeEvent)) *packer {
	return &packer{emit: emit, packs: map[string][]*schemas.Check{}}
}

func (p *packer) add(result rules.Result) {
	switch {
	case result.Change != nil:
		p.close(result.Store)
		p.emit(&schemas.ChangeEvent{Event: &schemas.ChangeEvent_Change{Change: result.Change}})
	case result.Check != nil:
		p.packs[result.Store] = append(p.packs[result.Store], result.Check)
		if len(p.packs[result.Store]) == maxPackedChecks {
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
	if checks := p.packs[store]; len(checks) > 0 {
		p.emit(&schemas.ChangeEvent{Event: &schemas.ChangeEvent_Checks{Checks: &schemas.Checks{Store: store, Checks: checks}}})
		delete(p.packs, store)
	}
}

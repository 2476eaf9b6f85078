package fetch

import (
	"sync"
	"time"
)

// keepPlatforms is how often all platforms are forgotten, so that memory follows the stores in use.
// A store's next page shows its platform again.
const keepPlatforms = 7 * 24 * time.Hour

// platforms has the kind of feed that each large store's pages point to. The zero value is empty.
type platforms struct {
	mu      sync.Mutex
	byStore map[string]string
	dropAt  time.Time
}

func (p *platforms) get(store string) (kind string, known bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	kind, known = p.byStore[store]
	return kind, known
}

func (p *platforms) set(store, kind string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if now := time.Now(); now.After(p.dropAt) {
		p.byStore, p.dropAt = map[string]string{}, now.Add(keepPlatforms)
	}
	p.byStore[store] = kind
}

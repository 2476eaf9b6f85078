package fetch

import (
	"sync"
	"time"
)

// keepPlatforms is how often all platforms are forgotten, so that stores which are no longer watched take no memory.
// A store's next page shows its platform again.
const keepPlatforms = 7 * 24 * time.Hour

// platforms maps each large store to the kind of feed that its pages point to. The zero value is empty.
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
		p.byStore = map[string]string{}
		p.dropAt = now.Add(keepPlatforms)
	}
	p.byStore[store] = kind
}

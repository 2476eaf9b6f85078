package polite

import (
	"sync"
	"time"
)

const (
	// rulesCacheLife is how often a process drops all parsed rules, so that its memory follows the stores in use.
	rulesCacheLife = 10 * time.Minute
	// maxCachedBytes drops them sooner. It counts the files' bytes, and parsed rules take several times that.
	maxCachedBytes = 8 << 20
	// maxHeldFiles is how many files may be in memory at once.
	maxHeldFiles = 8
)

// rulesCache holds parsed rules, which saves a round trip and a parse on nearly every request.
type rulesCache struct {
	files chan struct{} // A semaphore for the files in memory.

	mu      sync.Mutex
	entries map[origin]*rulesEntry
	bytes   int
	dropAt  time.Time
}

type rulesEntry struct {
	lock chan struct{} // A mutex whose wait can be cancelled.
	loadedRules
}

func newRulesCache() *rulesCache {
	return &rulesCache{files: make(chan struct{}, maxHeldFiles)}
}

func (c *rulesCache) entry(key origin) *rulesEntry {
	c.mu.Lock()
	defer c.mu.Unlock()
	if now := time.Now(); now.After(c.dropAt) {
		c.clear()
		c.dropAt = now.Add(rulesCacheLife)
	}
	if c.entries[key] == nil {
		c.entries[key] = &rulesEntry{lock: make(chan struct{}, 1)}
	}
	return c.entries[key]
}

// grow counts a newly cached file, and empties the cache if that makes it too large.
func (c *rulesCache) grow(bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.bytes += bytes
	if c.bytes > maxCachedBytes {
		c.clear()
	}
}

// clear needs mu to be held.
func (c *rulesCache) clear() {
	c.entries = map[origin]*rulesEntry{}
	c.bytes = 0
}

// reserveFile waits until one more file may be in memory. No holder waits for a store, so the wait is short.
func (c *rulesCache) reserveFile() (release func()) {
	c.files <- struct{}{}
	return func() { <-c.files }
}

package polite

import (
	"context"
	"net/url"
	"sync"
	"time"

	"github.com/pricetide/pricetide/internal/shop/link"
	"github.com/pricetide/pricetide/internal/shop/robots"
)

const (
	// keepRules is how often a process drops all parsed rules, so that its memory follows the stores in use.
	keepRules = 10 * time.Minute
	// maxCachedBytes drops them sooner. It counts the files' bytes, and parsed rules take several times that.
	maxCachedBytes = 8 << 20
	// maxHeldFiles is how many files may be in memory at once.
	maxHeldFiles = 8
)

// origin is the scope of one robots.txt.
type origin struct{ store, url string }

func originOf(address *url.URL) origin {
	return origin{store: link.Store(address), url: address.Scheme + "://" + link.Host(address)}
}

// admitPage waits until robots.txt and the store's budget let a request leave.
func (c *Client) admitPage(ctx context.Context, address *url.URL) (ticket, error) {
	origin := originOf(address)
	allowed, crawlDelay, err := c.consultRobots(ctx, origin, address)
	if err != nil {
		return ticket{}, err
	}
	if !allowed {
		return ticket{}, ErrDisallowed
	}
	return c.gate.admit(ctx, origin.store, crawlDelay)
}

func (c *Client) consultRobots(
	ctx context.Context, origin origin, address *url.URL,
) (allowed bool, crawlDelay time.Duration, err error) {
	entry := c.rules.entry(origin)
	select {
	case entry.lock <- struct{}{}:
		defer func() { <-entry.lock }()
	case <-ctx.Done():
		return false, 0, outOfTime(ctx, leasePoll)
	}
	if entry.rules == nil || !entry.record.current() {
		entry.loadedRules = loadedRules{} // The old rules are not held on to while a slow store is asked.
		loaded, err := c.currentRules(ctx, origin)
		if err != nil {
			return false, 0, err
		}
		if record := loaded.record; record.Status == RobotsUnreachable {
			return false, 0, &RobotsUnreachableError{RetryAt: record.RefreshAt, Cause: record.Cause}
		}
		entry.loadedRules = loaded
		c.rules.grow(loaded.fileBytes)
	}
	return entry.rules.Allows(address), entry.rules.CrawlDelay, nil
}

// loadedRules are an origin's rules, with their record less its file.
type loadedRules struct {
	record    robotsRecord
	rules     *robots.Rules
	fileBytes int
}

// loadRules parses the record that the ledger has now, be it current or not.
func (c *Client) loadRules(ctx context.Context, origin origin) (loadedRules, error) {
	defer c.rules.holdFile()()
	record, err := c.ledger.loadRobots(ctx, origin)
	if err != nil {
		return loadedRules{}, err
	}
	file := record.File
	record.File = nil
	rules, err := robots.Parse(file, productToken)
	if err != nil && !record.current() {
		err = nil // A new file may parse.
	}
	return loadedRules{record: record, rules: rules, fileBytes: len(file)}, err
}

// rulesCache saves a round trip and a parse on nearly every request.
type rulesCache struct {
	files chan struct{}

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
		c.entries, c.bytes, c.dropAt = map[origin]*rulesEntry{}, 0, now.Add(keepRules)
	}
	if c.entries[key] == nil {
		c.entries[key] = &rulesEntry{lock: make(chan struct{}, 1)}
	}
	return c.entries[key]
}

func (c *rulesCache) grow(bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.bytes += bytes
	if c.bytes > maxCachedBytes {
		c.entries, c.bytes = map[origin]*rulesEntry{}, 0
	}
}

// holdFile waits until one more file may be in memory. No holder waits for a store, so that is soon.
func (c *rulesCache) holdFile() (release func()) {
	c.files <- struct{}{}
	return func() { <-c.files }
}

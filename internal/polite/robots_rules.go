package polite

import (
	"context"
	"net/url"
	"sync"
	"time"

	"github.com/pricetide/pricetide/internal/link"
	"github.com/pricetide/pricetide/internal/robots"
)

// keepRules is how often a process drops all parsed rules, so that its memory
// follows the stores in use.
const keepRules = 10 * time.Minute

// origin is the scope of one robots.txt.
type origin struct{ store, url string }

func originOf(address *url.URL) origin {
	return origin{store: link.Store(address), url: address.Scheme + "://" + link.Host(address)}
}

// admitPage waits until robots.txt and the store's budget let a request leave.
func (c *Client) admitPage(ctx context.Context, address *url.URL) (ticket, error) {
	origin := originOf(address)
	rules, err := c.rulesFor(ctx, origin)
	if err != nil {
		return ticket{}, err
	}
	if !rules.Allows(address) {
		return ticket{}, ErrDisallowed
	}
	return c.gate.admit(ctx, origin.store, rules.CrawlDelay)
}

func (c *Client) rulesFor(ctx context.Context, origin origin) (*robots.Rules, error) {
	entry := c.rules.entry(origin)
	select {
	case entry.lock <- struct{}{}:
		defer func() { <-entry.lock }()
	case <-ctx.Done():
		return nil, outOfTime(ctx, leasePoll)
	}
	if time.Now().Before(entry.refreshAt) {
		return entry.rules, nil
	}
	record, err := c.currentRobots(ctx, origin)
	if err != nil {
		return nil, err
	}
	if record.Status == RobotsUnreachable {
		return nil, &RobotsUnreachableError{RetryAt: record.RefreshAt, Cause: record.Cause}
	}
	rules, err := robots.Parse(record.File, productToken)
	if err != nil {
		return nil, err
	}
	entry.rules, entry.refreshAt = rules, record.RefreshAt
	return rules, nil
}

// rulesCache saves a round trip and a parse on nearly every request.
type rulesCache struct {
	mu      sync.Mutex
	entries map[origin]*rulesEntry
	dropAt  time.Time
}

type rulesEntry struct {
	lock      chan struct{} // A mutex whose wait can be cancelled.
	rules     *robots.Rules
	refreshAt time.Time
}

func (c *rulesCache) entry(key origin) *rulesEntry {
	c.mu.Lock()
	defer c.mu.Unlock()
	if now := time.Now(); now.After(c.dropAt) {
		c.entries, c.dropAt = map[origin]*rulesEntry{}, now.Add(keepRules)
	}
	if c.entries[key] == nil {
		c.entries[key] = &rulesEntry{lock: make(chan struct{}, 1)}
	}
	return c.entries[key]
}

// Package render reads pages that need their scripts, in headless Chromium. The
// browser has no network of its own: a polite.Client makes each request for it.
package render

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"time"

	"github.com/pricetide/pricetide/internal/shop/link"
	"github.com/pricetide/pricetide/internal/shop/polite"
)

// TimeLimit bounds one page, from the opening of its tab.
const TimeLimit = 90 * time.Second

const (
	maxTabs = 8
	// tabsPerStore keeps a slow store from taking every tab. More would only share its budget.
	tabsPerStore = 2
	// maxTabWait is short, so that a check keeps most of its lease for the page.
	maxTabWait = 30 * time.Second
	// busyDelay is how soon a check that got no tab may try again.
	busyDelay = time.Second

	maxPageRequests = 300
	maxPageBytes    = 50 << 20
)

// limits bound what one page may cost.
type limits struct {
	time     time.Duration
	requests int64
	bytes    int64
}

// Browser renders pages. It starts Chromium when first needed, and again after
// a crash. It is safe for concurrent use.
type Browser struct {
	client  *polite.Client
	program string
	limits  limits
	assets  assetCache
	tabs    chan struct{}

	mu        sync.Mutex
	running   *chromium
	storeTabs map[string]chan struct{}
}

// New makes a Browser, which must be closed. An empty program is looked for on PATH.
func New(client *polite.Client, program string) *Browser {
	return &Browser{
		client:    client,
		program:   program,
		limits:    limits{time: TimeLimit, requests: maxPageRequests, bytes: maxPageBytes},
		tabs:      make(chan struct{}, maxTabs),
		storeTabs: map[string]chan struct{}{},
	}
}

// Close ends Chromium and deletes its profile.
func (b *Browser) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stop()
}

// Get is polite.Client.Get with the page as its scripts leave it. An answer that
// is not a page to run, such as a 404 or a bot check, comes back as it was sent.
// Validators are neither sent nor returned: a 304 says nothing of what scripts load.
func (b *Browser) Get(ctx context.Context, request polite.Request) (*polite.Response, error) {
	address, err := url.Parse(request.URL)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("not a web address: write it like https://example.com/path")
	}
	for _, tabs := range []chan struct{}{b.tabsOf(link.Store(address)), b.tabs} {
		if !takeTab(ctx, tabs) {
			return nil, &polite.BusyError{Until: time.Now().Add(busyDelay)}
		}
		defer func() { <-tabs }()
	}
	running, err := b.chromium()
	if err != nil {
		return nil, err
	}
	tooSlow := fmt.Errorf("the page did not finish loading in the browser within %s", b.limits.time)
	ctx, cancel := context.WithTimeoutCause(ctx, b.limits.time, tooSlow)
	defer cancel()
	response, err := (&visit{browser: b, request: request, address: address}).run(ctx, running)
	if err != nil {
		return nil, err
	}
	response.Header.Del("ETag")
	response.Header.Del("Last-Modified")
	return response, nil
}

// takeTab waits for room in a semaphore of tabs, and reports whether it got some in time.
func takeTab(ctx context.Context, tabs chan<- struct{}) bool {
	select {
	case tabs <- struct{}{}:
		return true
	case <-time.After(maxTabWait):
		return false
	case <-ctx.Done():
		return false
	}
}

// tabsOf returns the semaphore that limits a store's tabs.
func (b *Browser) tabsOf(store string) chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.storeTabs[store] == nil {
		b.storeTabs[store] = make(chan struct{}, tabsPerStore)
	}
	return b.storeTabs[store]
}

// chromium returns the running browser, and starts one if there is none or it has crashed.
func (b *Browser) chromium() (_ *chromium, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.running == nil || b.running.ctx.Err() != nil {
		b.stop()
		b.running, err = startChromium(b.program)
	}
	return b.running, err
}

// stop needs b.mu to be held.
func (b *Browser) stop() {
	if b.running != nil {
		b.running.stop()
		b.running = nil
	}
}

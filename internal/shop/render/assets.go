package render

import (
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/pricetide/pricetide/internal/shop/polite"
)

const (
	// minAssetAge is the max-age that marks a file as fixed, and so not as a carrier of prices.
	minAssetAge   = 24 * time.Hour
	keepAssets    = time.Hour
	maxAssetBytes = 64 << 20
	assetOverhead = 4 << 10 // Stands for an asset's headers, so that empty ones count too.
)

// assetKey keeps one store's pages from choosing what another's are given.
type assetKey struct{ store, url string }

// assetCache spares a store the same scripts and style sheets for each of its pages.
// It is emptied when old or full.
type assetCache struct {
	mu     sync.Mutex
	assets map[assetKey]*polite.Response
	bytes  int
	dropAt time.Time
}

func (c *assetCache) get(key assetKey) *polite.Response {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Now().After(c.dropAt) {
		return nil
	}
	return c.assets[key]
}

func (c *assetCache) offer(key assetKey, response *polite.Response) {
	if !fixed(response) {
		return
	}
	size := len(response.Body) + len(key.url) + assetOverhead
	c.mu.Lock()
	defer c.mu.Unlock()
	if now := time.Now(); now.After(c.dropAt) || c.bytes+size > maxAssetBytes {
		c.assets, c.bytes, c.dropAt = map[assetKey]*polite.Response{}, 0, now.Add(keepAssets)
	}
	c.assets[key] = response
	c.bytes += size
}

func fixed(response *polite.Response) bool {
	field := func(name string) string { return strings.ToLower(strings.Join(response.Header.Values(name), ",")) }
	if response.Status != http.StatusOK || field("Set-Cookie") != "" || strings.Contains(field("Vary"), "cookie") {
		return false
	}
	var seconds float64
	for directive := range strings.SplitSeq(field("Cache-Control"), ",") {
		switch name, value, _ := strings.Cut(strings.TrimSpace(directive), "="); name {
		case "no-store", "no-cache", "private":
			return false
		case "max-age":
			seconds, _ = strconv.ParseFloat(value, 64)
		}
	}
	return seconds >= minAssetAge.Seconds()
}

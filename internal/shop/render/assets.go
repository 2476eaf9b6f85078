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
	// minAssetAge is the least max-age of a file that is cached. A file that lasts so long carries no prices.
	minAssetAge = 24 * time.Hour
	// keepAssets is how long the cache is kept before it is emptied.
	keepAssets    = time.Hour
	maxAssetBytes = 64 << 20
	// assetOverhead is the bytes counted for an asset's headers, so that empty assets count too.
	assetOverhead = 4 << 10
)

// assetKey includes the store, so that one store's pages cannot choose the scripts that another's get.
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

// offer caches a response if it is static.
func (c *assetCache) offer(key assetKey, response *polite.Response) {
	if !isStatic(response) {
		return
	}
	size := len(response.Body) + len(key.url) + assetOverhead
	c.mu.Lock()
	defer c.mu.Unlock()
	if now := time.Now(); now.After(c.dropAt) || c.bytes+size > maxAssetBytes {
		c.assets = map[assetKey]*polite.Response{}
		c.bytes = 0
		c.dropAt = now.Add(keepAssets)
	}
	c.assets[key] = response
	c.bytes += size
}

// isStatic reports whether a response is the same for every visitor and may be cached for long.
func isStatic(response *polite.Response) bool {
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

package polite

import (
	"fmt"
	"testing"
)

func TestTheCacheOfRulesIsBoundedByBytes(t *testing.T) {
	const fileBytes = 500 << 10
	cache := newRulesCache()
	for i := range 100 {
		cache.entry(origin{url: fmt.Sprint(i)})
		cache.grow(fileBytes)
		if held := len(cache.entries) * fileBytes; held > maxCachedBytes {
			t.Fatalf("the cache holds %d bytes", held)
		}
	}
}

// Package corpus finds the real pages and price series that some tests measure
// against. They belong to others and are not part of the repository.
package corpus

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Dir returns the folder that PRICETIDE_CORPUS names, and skips the test when it
// is absent. A relative path starts at the root of the repository.
func Dir(t testing.TB) string {
	t.Helper()
	dir := cmp.Or(os.Getenv("PRICETIDE_CORPUS"), "../shared/data")
	if !filepath.IsAbs(dir) {
		_, thisFile, _, _ := runtime.Caller(0)
		dir = filepath.Join(filepath.Dir(thisFile), "..", "..", "..", dir)
	}
	if _, err := os.Stat(dir); err != nil {
		t.Skipf("no corpus (%v): set PRICETIDE_CORPUS to its folder", err)
	}
	return dir
}

// Package browsertest finds a real browser for tests.
package browsertest

import (
	"os"
	"testing"

	"github.com/pricetide/pricetide/internal/shop/render"
)

// Path returns Chromium's program. Without one the test fails, so that it cannot go unrun unnoticed.
func Path(t testing.TB) string {
	t.Helper()
	path, err := render.Find(os.Getenv("PRICETIDE_FETCH_BROWSER"))
	if err != nil {
		t.Fatalf("%v (make test installs it)", err)
	}
	return path
}

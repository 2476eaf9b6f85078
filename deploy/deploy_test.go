// Package deploy holds the files of the compose stack, and tests that they fit the program.
package deploy

import (
	"os"
	"testing"

	"github.com/pricetide/pricetide/internal/test/enginetest"
)

func TestMain(m *testing.M) { enginetest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

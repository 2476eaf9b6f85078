package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestCommittedDashboardsAreUpToDate(t *testing.T) {
	generated, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	committed, err := filepath.Glob(filepath.Join(folder, "*.json"))
	if err != nil || len(committed) != len(generated) {
		t.Fatalf("found %v (%v), want the %d generated dashboards", committed, err, len(generated))
	}
	for _, path := range committed {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(string(content), string(generated[filepath.Base(path)])); diff != "" {
			t.Errorf("%s is out of date; run make dashboards (-committed +generated):\n%s", path, diff)
		}
	}
}

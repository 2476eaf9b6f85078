package chaos

import (
	"maps"
	"path"
	"slices"
	"testing"
)

func TestEditsFitTheSources(t *testing.T) {
	edits := slices.Concat(append(slices.Collect(maps.Values(sabotage)), flakyProduce)...)
	var packages []string
	for _, e := range edits {
		packages = append(packages, "./"+path.Dir(e.file))
	}
	if err := buildEdited(t.Context(), "../../..", t.TempDir(), edits, packages...); err != nil {
		t.Error(err)
	}
}

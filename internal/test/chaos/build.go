package chaos

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Build compiles the module in the working folder into dir, and gives the program's path.
// The safeguard named by broken, if any, is broken in the program and not in the sources.
func Build(ctx context.Context, dir, broken string) (string, error) {
	edits, known := sabotage[broken]
	if !known && broken != "" {
		return "", fmt.Errorf("cannot break %q: choose from %v", broken, slices.Sorted(maps.Keys(sabotage)))
	}
	binary := filepath.Join(dir, "pricetide")
	edits = slices.Concat(flakyProduce, edits)
	return binary, buildEdited(ctx, ".", dir, edits, "-ldflags=-w", "-o", binary, "./cmd/pricetide")
}

// buildEdited runs go build in root, with edited copies of its files that it keeps in dir.
func buildEdited(ctx context.Context, root, dir string, edits []edit, args ...string) error {
	copies := map[string]string{}
	for i, e := range edits {
		text, err := e.apply(cmp.Or(copies[e.file], filepath.Join(root, e.file)))
		if err != nil {
			return err
		}
		copies[e.file] = filepath.Join(dir, fmt.Sprint("edit-", i))
		if err := os.WriteFile(copies[e.file], []byte(text), 0o600); err != nil {
			return err
		}
	}
	overlay, err := json.Marshal(struct{ Replace map[string]string }{copies})
	if err != nil {
		return err
	}
	path := filepath.Join(dir, "overlay.json")
	if err := os.WriteFile(path, overlay, 0o600); err != nil {
		return err
	}
	args = append([]string{"build", "-overlay", path}, args...)
	build := exec.CommandContext(ctx, "go", args...) //nolint:gosec // Files of this run.
	build.Dir = root
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building: %w\n%s", err, out)
	}
	return nil
}

func (e edit) apply(path string) (string, error) {
	if e.old == "" {
		return e.new, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	if count := strings.Count(string(text), e.old); count != 1 {
		return "", fmt.Errorf("%s has %q %d times, not once: update internal/test/chaos/edits.go", e.file, e.old, count)
	}
	return strings.Replace(string(text), e.old, e.new, 1), nil
}

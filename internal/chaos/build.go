package chaos

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// edit replaces text that occurs once in a file.
type edit struct{ file, old, new string }

// sabotage breaks one safeguard. The instant in which each matters lasts about a millisecond,
// so one more edit, harmless by itself, makes it long enough for a short run to hit.
var sabotage = map[string][]edit{
	"outbox": {
		{"pipeline/partition.go", "return pt.flush(ctx, outbox)", "outbox.Reset(); return pt.flush(ctx, outbox)"},
		{"pipeline/partition.go", "pt.saved = stored", "pt.saved = stored; time.Sleep(300 * time.Millisecond)"},
	},
	"dedup": {
		{"pipeline/origin.go", "if sequence <= checkpoint.GetSeen()[origin] {", "if false {"},
		{"internal/rules/notify/notify.go", "if slices.Contains(recent, alert.GetId()) {", "if false && slices.Contains(recent, alert.GetId()) {"},
		{"pipeline/partition.go", "if err := pt.store.clearOutbox(", "time.Sleep(300 * time.Millisecond); if err := pt.store.clearOutbox("},
	},
}

// Build compiles the module in the working folder into dir, and gives the program's path.
// The safeguard named by broken, if any, is broken in the program and not in the sources.
func Build(ctx context.Context, dir, broken string) (string, error) {
	edits, known := sabotage[broken]
	if !known && broken != "" {
		return "", fmt.Errorf("cannot break %q: choose dedup or outbox", broken)
	}
	overlay, err := writeOverlay(".", dir, edits)
	if err != nil {
		return "", err
	}
	binary := filepath.Join(dir, "pricetide")
	if out, err := exec.CommandContext(ctx, "go", "build", "-overlay", overlay, "-o", binary, "./cmd/pricetide").CombinedOutput(); err != nil { //nolint:gosec // Files of this run.
		return "", fmt.Errorf("building: %w\n%s", err, out)
	}
	return binary, nil
}

func writeOverlay(root, dir string, edits []edit) (string, error) {
	copies := map[string]string{}
	for i, e := range edits {
		source := filepath.Join(root, e.file)
		text, err := os.ReadFile(cmp.Or(copies[source], source))
		if err != nil {
			return "", err
		}
		if count := strings.Count(string(text), e.old); count != 1 {
			return "", fmt.Errorf("%s has %q %d times, not once: update the edit", e.file, e.old, count)
		}
		copies[source] = filepath.Join(dir, fmt.Sprint("edit-", i))
		if err := os.WriteFile(copies[source], []byte(strings.Replace(string(text), e.old, e.new, 1)), 0o600); err != nil {
			return "", err
		}
	}
	overlay, err := json.Marshal(struct{ Replace map[string]string }{copies})
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "overlay.json")
	return path, os.WriteFile(path, overlay, 0o600)
}

package deploy

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// fakeRPK prints the commands that succeed. Like the real one, it sets no cluster property before the broker runs.
const fakeRPK = `#!/bin/sh
started=$(dirname "$0")/started
case "$1 $2" in
"redpanda start") sleep 0.2 && touch "$started" ;;
"cluster config") [ -e "$started" ] || exit 1 ;;
esac
echo "$*"
`

func TestRedpandaIsConfiguredOnceItRuns(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "rpk"), []byte(fakeRPK), 0o700)) //nolint:gosec // It must be executable.
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	output, err := exec.CommandContext(t.Context(), "sh", "start-redpanda").Output()
	must(t, err)

	before, after, _ := strings.Cut(string(output), "redpanda start")
	if !strings.Contains(before, "developer_mode false") || !strings.Contains(after, "storage_min_free_bytes") {
		t.Errorf("it ran:\n%s", output)
	}
}

package engine_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pricetide/pricetide/internal/engine"
)

func TestBrokerLosesNothingIfCompactionHasNoRoom(t *testing.T) {
	t.Parallel()
	opts := options(t, engine.Broker)
	engines := start(t, opts)
	client := kafkaClient(t, engines.Config, kgo.ProducerBatchCompression(kgo.NoCompression()))
	createTopic(t, client, "marks", "cleanup.policy", "compact")
	large := strings.Repeat("x", 64<<10)
	for _, record := range [][2]string{{"a", "superseded"}, {"a", large}, {"b", "last"}} {
		must(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: "marks", Key: []byte(record[0]), Value: []byte(record[1])}).FirstErr())
	}
	must(t, engines.Close())

	self, err := os.Executable()
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	// A limit on the size of files fails a write as a full disk does.
	out, err := exec.CommandContext(ctx, "sh", "-c", `ulimit -f 8 && exec "$@"`, "sh",
		self, engine.ChildCommand, string(engine.Broker), filepath.Join(opts.Dir, string(engine.Broker))).CombinedOutput()
	if !strings.Contains(string(out), "file too large") {
		t.Fatalf("no write failed: %v: %s", err, out)
	}

	got, err := firstValue(t, start(t, opts).Config, "marks")
	if got != large {
		t.Errorf("the first record has %d bytes, want %d: %v", len(got), len(large), err)
	}
}

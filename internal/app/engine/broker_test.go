package engine_test

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pricetide/pricetide/internal/app/engine"
	"github.com/pricetide/pricetide/internal/test/enginetest"
)

// tooLarge is more than the broker of runOnFullDisk can write.
var tooLarge = strings.Repeat("x", 64<<10)

// runOnFullDisk runs the broker of a stopped folder, and kills it once a write has failed.
// A limit on the size of files fails its writes as a full disk does.
func runOnFullDisk(t *testing.T, dir string) {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	ctx, kill := context.WithTimeout(t.Context(), time.Minute)
	defer kill()
	cmd := exec.CommandContext(ctx, "sh", "-c", `ulimit -f 32 && exec "$@"`, "sh",
		self, engine.ChildCommand, string(engine.Broker), filepath.Join(dir, string(engine.Broker)))
	output, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	warning, _ := bufio.NewReader(output).ReadString('\n')
	kill()
	_ = cmd.Wait() // It was killed.
	if !strings.Contains(warning, "file too large") {
		t.Fatalf("no write failed: %s", warning)
	}
}

func TestBrokerLosesNothingIfCompactionHasNoRoom(t *testing.T) {
	t.Parallel()
	opts := options(t, engine.Broker)
	engines := start(t, opts)
	client := kafkaClient(t, engines.Config, kgo.ProducerBatchCompression(kgo.NoCompression()))
	createTopic(t, client, "marks", "cleanup.policy", "compact")
	for _, record := range [][2]string{{"a", "superseded"}, {"a", tooLarge}, {"b", "last"}} {
		must(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: "marks", Key: []byte(record[0]), Value: []byte(record[1])}).FirstErr())
	}
	must(t, engines.Close())

	runOnFullDisk(t, opts.Dir)

	engines = start(t, opts)
	enginetest.Eventually(t, func() error {
		if got, err := firstValue(t, engines.Config, "marks"); got != tooLarge {
			return errors.Join(fmt.Errorf("the first record has %d bytes, want %d", len(got), len(tooLarge)), err)
		}
		return nil
	})
}

// A producer that misses the refusal of a batch sends it again under the same sequence number.
// That must not be taken for a repeat of something that was written.
func TestBrokerAcknowledgesOnlyWhatItWrote(t *testing.T) {
	t.Parallel()
	opts := options(t, engine.Broker)
	engines := start(t, opts)
	createTopic(t, kafkaClient(t, engines.Config), "marks", "cleanup.policy", "delete")
	must(t, engines.Close())

	var cut atomic.Bool
	client := kafkaClient(t, engines.Config, kgo.ProducerBatchCompression(kgo.NoCompression()), kgo.MetadataMinAge(100*time.Millisecond),
		kgo.Dialer(func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(ctx, network, address)
			return &lossyConn{Conn: conn, cut: &cut}, err
		}))
	answered, answer := context.WithCancelCause(t.Context())
	client.Produce(t.Context(), &kgo.Record{Topic: "marks", Value: []byte(tooLarge)}, func(_ *kgo.Record, err error) {
		answer(cmp.Or(err, errors.New("an acknowledgement")))
	})
	runOnFullDisk(t, opts.Dir)

	got, err := firstValue(t, start(t, opts).Config, "marks")
	if got != tooLarge {
		t.Errorf("with room again, the record has %d bytes, want %d: %v; the producer got %v", len(got), len(tooLarge), err, context.Cause(answered))
	}
}

// lossyConn breaks instead of giving the answer to a large request, unless one was cut before.
type lossyConn struct {
	net.Conn
	cut     *atomic.Bool
	isLarge atomic.Bool
}

func (c *lossyConn) Write(p []byte) (int, error) {
	c.isLarge.Store(len(p) > len(tooLarge))
	return c.Conn.Write(p)
}

func (c *lossyConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if c.isLarge.Load() && !c.cut.Swap(true) {
		return 0, io.EOF
	}
	return n, err
}

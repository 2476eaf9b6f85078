package notify

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

// growth runs a job at n and 10n. It reports the processor time and allocations of this process, for one unit.
// Run these with -benchtime 1x.
func growth(b *testing.B, n int, prepare func(r *rig, n int) (job func())) {
	for _, n := range []int{n, 10 * n} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			var nanoseconds, bytes float64
			for range b.N {
				job := prepare(startRig(b), n)
				timeBefore, bytesBefore := used(b)
				job()
				timeAfter, bytesAfter := used(b)
				nanoseconds, bytes = nanoseconds+timeAfter-timeBefore, bytes+bytesAfter-bytesBefore
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(nanoseconds/float64(b.N*n), "cpu-ns/unit")
			b.ReportMetric(bytes/float64(b.N*n), "B/unit")
		})
	}
}

func used(b *testing.B) (nanoseconds, bytes float64) {
	var usage syscall.Rusage
	var memory runtime.MemStats
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	runtime.ReadMemStats(&memory)
	return float64(usage.Utime.Nano() + usage.Stime.Nano()), float64(memory.TotalAlloc)
}

func (r *rig) awaitOutcomes(entry string, want int) {
	enginetest.Eventually(r, func() error {
		if got := r.outcomes.count(entry); got < want {
			return fmt.Errorf("%d of %d are %q", got, want, entry)
		}
		return nil
	})
}

// BenchmarkGrowthInbox has one user's alerts arrive ten to a batch, while none may be sent.
func BenchmarkGrowthInbox(b *testing.B) {
	growth(b, 1_000, func(r *rig, n int) func() {
		shopper := r.user("shopper")
		r.start(settings{DigestWait: time.Hour})
		return func() {
			for first := 1; first <= n; first += 10 {
				alerts := make([]*schemas.Alert, 10)
				for i := range alerts {
					alerts[i] = &schemas.Alert{Id: uint64(first + i), WatchId: uint64(first + i), UserId: shopper, Item: item(1), Offer: offer(1)}
				}
				positions, err := pipeline.Alerts.Publish(r.Context(), r.p, alerts...)
				r.must(err)
				r.must(pipeline.Alerts.Await(r.Context(), r.p, GatherName, positions))
			}
			r.awaitWaiting(shopper, n)
		}
	})
}

// BenchmarkGrowthDigest sends one user a digest of all their watches.
func BenchmarkGrowthDigest(b *testing.B) {
	growth(b, 1_000, func(r *rig, watches int) func() { return r.digest(watches, 1) })
}

// BenchmarkGrowthChannels sends a digest of 500 to each of a user's channels.
func BenchmarkGrowthChannels(b *testing.B) {
	growth(b, catalog.MaxChannels/10, func(r *rig, channels int) func() { return r.digest(500, channels) })
}

func (r *rig) digest(watches, channels int) (job func()) {
	shopper := r.user("shopper")
	for range channels {
		r.webhook(shopper, accept)
	}
	r.watchMany(shopper, 1, watches)
	r.start(settings{DigestWait: time.Second})
	return func() {
		r.price(1, 10)
		r.awaitOutcomes("1 sent target_met", watches*channels)
	}
}

// BenchmarkGrowthBacklog clears messages that gathered while the notifier was down, each for a URL of its own.
func BenchmarkGrowthBacklog(b *testing.B) {
	growth(b, 3_000, func(r *rig, n int) func() {
		receiver := httptest.NewServer(http.HandlerFunc(accept))
		r.Cleanup(receiver.Close)
		addCrowd(r, n, func(id uint64) string { return fmt.Sprint(receiver.URL, "/", id) })
		r.price(1, 10)
		return func() {
			r.start(settings{})
			r.awaitOutcomes("1 sent target_met", n)
		}
	})
}

package e2e

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/app/demo/fakeshop"
	"github.com/pricetide/pricetide/internal/base/retry"
	"github.com/pricetide/pricetide/internal/test/enginetest"
)

var restarts = flag.Int("restarts", 0, "how often TestRestarts restarts the stack")

// TestRestarts measures how long after each launch new prices reach the API, and their alerts a user.
func TestRestarts(t *testing.T) {
	if *restarts == 0 {
		t.Skip("run it with make test-restarts")
	}
	const (
		// There are enough probes to reach every partition.
		probes = 12
		limit  = 10 * time.Second
	)
	e, store := newEmbedded(t, hasty), &fakeshop.Shop{}
	url := serve(t, store)
	e.start()
	keepBusy(t, e.addUser("busy"))
	shopper := e.addUser("shopper")
	showPrice := func(price string) {
		for probe := range probes {
			store.Put(fmt.Sprint("/", probe), priced(price))
		}
	}
	showPrice("100.00")
	var items []string
	for probe := range probes {
		items = append(items, shopper.watch(fmt.Sprint(url, "/", probe), "90"))
		shopper.awaitConfirmed(items[probe], "100.00")
	}

	random := rand.New(rand.NewPCG(1, 1))
	pause := func() { time.Sleep(time.Duration(random.Int64N(int64(time.Second)))) }
	killUp := func() {
		must(t, e.up.Process.Kill())
		_ = e.up.Wait() // It was killed.
	}
	killWhileStarting := func() {
		e.stop()
		e.up = e.launch(e.address, "up", "--config", e.config)
		pause()
		killUp()
	}
	endings := []func(){e.stop, e.crash, e.stop, killUp, killWhileStarting}

	var times []time.Duration
	for round := range *restarts {
		pause()
		endings[round%len(endings)]()
		price, alerts := [...]string{"80.00", "100.00"}[round%2], (round/2+1)*probes
		showPrice(price)
		began := time.Now()
		e.start()
		for _, item := range items {
			eventually(t, fmt.Sprint("the price after restart ", round), any(json.Number(price)), func() any {
				return shopper.call(http.MethodGet, "/v1/items/"+item, nil)["current_price"]
			})
		}
		eventually(t, fmt.Sprint("alerts after restart ", round), alerts, func() int { return len(shopper.prices()) })
		times = append(times, time.Since(began))
		if times[round] > limit {
			t.Errorf("after restart %d, prices flowed only after %v", round, times[round])
		}
	}
	slices.Sort(times)
	t.Logf("%d restarts: prices flowed after %v at the median, and %v at worst", len(times), times[len(times)/2], slices.Max(times))
}

// keepBusy has a user watch a shop whose prices change at every check.
func keepBusy(t *testing.T, u *user) {
	const items = 100
	store := &fakeshop.Shop{}
	url := serve(t, store)
	enginetest.Run(t, func(ctx context.Context) error {
		for step := 0; retry.Sleep(ctx, 100*time.Millisecond) == nil; step++ {
			for item := range items {
				store.Put(fmt.Sprint("/", item), priced(strconv.Itoa(1000+item+(step*item)%50)))
			}
		}
		return nil
	})
	for item := range items {
		u.watch(fmt.Sprint(url, "/", item), strconv.Itoa(1010+item))
	}
}

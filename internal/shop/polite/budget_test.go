package polite

import (
	"context"
	"net"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/test/enginetest"
)

func TestBudgetCoversAllClientsAndHops(t *testing.T) {
	onBothBackends(t, 10, func(t *testing.T, first, second *Client) {
		shop := newShop(t, pages{"/moved": redirect("/p")})
		var fetches sync.WaitGroup
		for i := range 10 {
			fetches.Go(func() {
				if err := get(t, []*Client{first, second}[i%2], shop.URL+"/moved"); err != nil {
					t.Error(err)
				}
			})
		}
		fetches.Wait()
		shop.wantAtMost(t, 10, time.Second)
		if logged, counted := len(shop.log()), stateOf(t, second, shop).RequestsLastHour; logged != 21 || counted != 21 {
			t.Errorf("%d requests logged and %d counted, want robots.txt and 20 hops", logged, counted)
		}
	})
}

func TestCrawlDelay(t *testing.T) {
	onBothBackends(t, 1000, func(t *testing.T, first, second *Client) {
		shop := newShop(t, pages{"/robots.txt": text("User-agent: *\nCrawl-delay: 0.3")})
		mustGet(t, first, Request{URL: shop.URL})
		mustGet(t, second, Request{URL: shop.URL})
		shop.wantAtMost(t, 1, 300*time.Millisecond)
		if got := stateOf(t, first, shop).CrawlDelay; got != 300*time.Millisecond {
			t.Errorf("the state shows a crawl delay of %s", got)
		}
	})
}

func TestNoBudgetBeforeTheDeadline(t *testing.T) {
	onBothBackends(t, 1000, func(t *testing.T, client, _ *Client) {
		shop := newShop(t, pages{"/robots.txt": text("User-agent: *\nCrawl-delay: 3600")})
		if until := wantBusy(t, get(t, client, shop.URL), 0); time.Until(until) < 59*time.Minute {
			t.Errorf("busy only until %s", until)
		}
		shop.wantPaths(t, "/robots.txt")
	})
}

func TestSilentRetryTakesBudget(t *testing.T) {
	onBothBackends(t, 2, func(t *testing.T, client, _ *Client) {
		shop := newShop(t, pages{"/p": inTurn(hangUp, text("price"))})
		mustGet(t, client, Request{URL: shop.URL + "/p"})
		shop.wantPaths(t, "/robots.txt", "/p", "/p")
		shop.wantAtMost(t, 2, time.Second)
	})
}

// beforeDial runs a function ahead of each connection that a client makes.
func beforeDial(client *Client, run func()) {
	dial := client.transport.DialContext
	client.transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		run()
		return dial(ctx, network, address)
	}
}

func TestSlowConnectionDoesNotBunchRequests(t *testing.T) {
	onBothBackends(t, 2, func(t *testing.T, client, _ *Client) {
		shop := newShop(t, nil)
		beforeDial(client, sync.OnceFunc(func() { time.Sleep(400 * time.Millisecond) }))
		mustGet(t, client, Request{URL: shop.URL})
		mustGet(t, client, Request{URL: shop.URL})
		shop.wantAtMost(t, 2, time.Second)
	})
}

func TestStalePermitIsRenewedWithoutAnotherGap(t *testing.T) {
	onBothBackends(t, 0.001, func(t *testing.T, client, _ *Client) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		stale, err := client.limiter.admit(ctx, "shop.example", 0)
		if err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Millisecond)
		if _, err := client.limiter.renew(ctx, stale); err != nil {
			t.Fatal(err)
		}
		_, err = client.limiter.renew(ctx, stale)
		wantBusy(t, err, 0)
	})
}

func TestPauseStopsARequestThatIsWaiting(t *testing.T) {
	onBothBackends(t, 1, func(t *testing.T, first, second *Client) {
		arrived := make(chan struct{})
		shop := newShop(t, pages{"/busy": func(w http.ResponseWriter, r *http.Request) {
			close(arrived)
			time.Sleep(100 * time.Millisecond)
			withHeader(http.StatusTooManyRequests, "Retry-After", "60")(w, r)
		}})
		waited := make(chan error)
		go func() {
			<-arrived
			waited <- get(t, second, shop.URL+"/p")
		}()
		wantBusy(t, get(t, first, shop.URL+"/busy"), http.StatusTooManyRequests)
		wantBusy(t, <-waited, 0)
		shop.wantPaths(t, "/robots.txt", "/busy")
	})
}

func TestPauseStopsARequestThatIsConnecting(t *testing.T) {
	for _, http2 := range []bool{false, true} {
		shop := unstartedShop(t, nil)
		shop.EnableHTTP2 = http2
		shop.StartTLS()
		client := quickClient()
		client.transport.TLSClientConfig = shop.Client().Transport.(*http.Transport).TLSClientConfig
		beforeDial(client, func() {
			_, _ = client.backend.penalize(t.Context(), shop.store(), penalty{pause: time.Minute})
			time.Sleep(2 * permitLife)
		})
		wantBusy(t, get(t, client, shop.URL), 0)
		time.Sleep(50 * time.Millisecond) // For a request that did leave to arrive.
		shop.wantPaths(t)
	}
}

func TestNothingLeavesWithoutRedis(t *testing.T) {
	shop := newShop(t, nil)
	redis := enginetest.Redis(t)
	client := New(Options{Redis: redis, Rate: 1000, AllowPrivate: true})
	mustGet(t, client, Request{URL: shop.URL})
	_ = redis.Close()
	if err := get(t, client, shop.URL); err == nil {
		t.Error("a page was fetched with no budget to draw on")
	}
	shop.wantPaths(t, "/robots.txt", "/")
}

package fetch

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/view/schedule"
	"github.com/pricetide/pricetide/schemas"
)

// merchantShop has a feed of its first items. The first one's price can be changed.
type merchantShop struct {
	listed              int
	price               atomic.Int32
	broken              atomic.Bool
	feeds, whole, pages atomic.Int32
}

func (s *merchantShop) serve(w http.ResponseWriter, r *http.Request) {
	if filepath.Base(r.URL.Path) != "feed" {
		s.pages.Add(1)
		serveProduct(w, r)
		return
	}
	s.feeds.Add(1)
	tag := fmt.Sprintf(`"%d"`, s.price.Load())
	switch {
	case s.broken.Load():
		fmt.Fprint(w, "<rss><channel><item>")
	case r.Header.Get("If-None-Match") == tag:
		w.WriteHeader(http.StatusNotModified)
	default:
		s.whole.Add(1)
		w.Header().Set("ETag", tag)
		fmt.Fprintf(w, "link\tprice\tavailability\nhttp://%s/0\t%d.99 USD\tin stock\n", s.host(r), s.price.Load())
		for i := 1; i < s.listed; i++ {
			fmt.Fprintf(w, "http://%s/%d?utm_source=google\t19.99 USD\tout of stock\n", s.host(r), i)
		}
	}
}

func (*merchantShop) host(r *http.Request) string {
	return fmt.Sprint(r.Context().Value(http.LocalAddrContextKey))
}

func (r *rig) feedOptions(store, path string) settings {
	file := filepath.Join(r.t.TempDir(), "rules.yaml")
	rule := fmt.Sprintf("stores: [%q]\nfeed: {kind: merchant, url: 'http://%s%s'}\n", store, store, path)
	r.must(os.WriteFile(file, []byte(rule), 0o600))
	return settings{StoreRules: file, Rate: 500}
}

func (r *rig) recheck(store string, item int, at time.Time) {
	id := ident.Link(fmt.Sprintf("http://%s/%d", store, item))
	r.must(r.schedule.Recheck(r.t.Context(), []schedule.Recheck{{Store: store, ItemID: id, At: at}}))
}

func countFromFeed(seen []*schemas.Observation) (count int) {
	for _, observation := range seen {
		if observation.GetSource() == schemas.Source_SOURCE_FEED && observation.GetOffer() != nil {
			count++
		}
	}
	return count
}

func TestOneFeedFetchServesAllProcessesAndAbsentItemsFallBackToPages(t *testing.T) {
	r, shop := newRig(t), &merchantShop{listed: 48}
	store := r.shop(50, shop.serve)
	r.start(r.feedOptions(store, "/feed"))
	r.start(r.feedOptions(store, "/feed"))
	if served := countFromFeed(r.await(store, 50)); served != 48 || shop.feeds.Load() != 1 || shop.pages.Load() != 2 {
		t.Errorf("%d served, by %d feeds and %d pages", served, shop.feeds.Load(), shop.pages.Load())
	}
}

func TestAConfirmationReadsTheFeedAgainAndBringsChangedItemsForward(t *testing.T) {
	r, shop := newRig(t), &merchantShop{listed: 2}
	store := r.shop(2, shop.serve)
	r.start(r.feedOptions(store, "/feed"))
	r.await(store, 2)

	deadline := time.Now().Add(100 * time.Millisecond)
	r.recheck(store, 1, deadline)
	if again := r.await(store, 3)[2]; again.GetObservedAtMs() < deadline.UnixMilli() || shop.feeds.Load() != 2 || shop.whole.Load() != 1 {
		t.Fatalf("after %d fetches, %d of them whole, the confirmation is %v", shop.feeds.Load(), shop.whole.Load(), again)
	}
	shop.price.Store(7)
	r.recheck(store, 1, time.Now().Add(time.Millisecond))
	seen := r.await(store, 5)[3:]
	if min(seen[0].GetOffer().GetPrice().GetMinor(), seen[1].GetOffer().GetPrice().GetMinor()) != 799 || shop.feeds.Load() != 3 {
		t.Errorf("after %d fetches: %v", shop.feeds.Load(), seen)
	}
}

func TestAPageReadInPlaceOfABrokenFeedIsNoChange(t *testing.T) {
	r, shop := newRig(t), &merchantShop{listed: 2}
	store := r.shop(2, shop.serve)
	r.start(r.feedOptions(store, "/feed"))
	r.await(store, 2)
	shop.broken.Store(true)
	r.recheck(store, 1, time.Now().Add(time.Millisecond))
	if page := r.await(store, 3)[2]; page.GetSource() != schemas.Source_SOURCE_PAGE || page.GetOffer().GetStock() != schemas.Stock_STOCK_OUT {
		t.Errorf("observed %v", page)
	}
}

func TestRobotsTxtAppliesToFeeds(t *testing.T) {
	r, shop := newRig(t), &merchantShop{listed: 3}
	store := r.shop(3, shop.serve)
	r.start(r.feedOptions(store, "/private/feed"))
	if served := countFromFeed(r.await(store, 3)); served != 0 || shop.feeds.Load() != 0 || shop.pages.Load() != 3 {
		t.Errorf("%d served, by %d feeds and %d pages", served, shop.feeds.Load(), shop.pages.Load())
	}
}

func TestADiscoveredFeedOnlyVouchesForThePagesPrice(t *testing.T) {
	r := newRig(t)
	const items = 30
	store := r.shop(items, func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Path != "/wp-json/wc/store/v1/products" {
			fmt.Fprint(w, productPage, `<script src="/wp-content/plugins/woocommerce/cart.js"></script>`)
			return
		}
		const product = `{"permalink":"http://%s/%d/","is_in_stock":true,"prices":{"price":"%d","currency_code":"USD","currency_minor_unit":2}}`
		host := request.Context().Value(http.LocalAddrContextKey)
		fmt.Fprintf(w, "["+product, host, 0, 1666) // The price is without tax, unlike its page.
		for i := 1; i < items; i++ {
			fmt.Fprintf(w, ","+product, host, i, 1999)
		}
		fmt.Fprint(w, "]")
	})
	r.start(settings{Rate: 500, Ceiling: 500 * time.Millisecond})
	enginetest.Eventually(t, func() error {
		if served := countFromFeed(r.await(store, items)); served < 2*items {
			return fmt.Errorf("the feed served %d checks", served)
		}
		return nil
	})
	for _, observation := range r.await(store, items) {
		if observation.GetOffer().GetPrice().GetMinor() != 1999 {
			t.Fatalf("observed %v", observation)
		}
	}
}

func TestANewAddressDoesNotWaitOutTheOldOnesFailure(t *testing.T) {
	r, shop := newRig(t), &merchantShop{listed: 1}
	store := r.shop(1, shop.serve)
	stop := r.start(r.feedOptions(store, "/private/feed"))
	r.await(store, 1)
	stop()
	r.start(r.feedOptions(store, "/feed"))
	r.recheck(store, 0, time.Now())
	if seen := r.await(store, 2); countFromFeed(seen) != 1 {
		t.Errorf("observed %v", seen)
	}
}

func TestARulesHeadersGoOnlyToAFeedAtItsOwnStores(t *testing.T) {
	r := newRig(t)
	keys := make(chan string, 2)
	serve := func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Path == "/feed" {
			keys <- request.Header.Get("X-Key")
		}
		serveProduct(w, request)
	}
	own, stranger := r.shop(1, serve), r.shop(1, serve)
	const rule = "stores: [%q]\nheaders: {X-Key: %s}\nfeed: {kind: merchant, url: 'http://%s/feed'}\n"
	file := filepath.Join(t.TempDir(), "rules.yaml")
	r.must(os.WriteFile(file, fmt.Appendf(nil, rule+"---\n"+rule, own, "own", own, stranger, "leaked", newShop(t, serve)), 0o600))
	r.start(settings{StoreRules: file, Rate: 500})
	r.await(own, 1)
	r.await(stranger, 1)
	if got := <-keys + <-keys; got != "own" {
		t.Errorf("the feeds were sent %q", got)
	}
}

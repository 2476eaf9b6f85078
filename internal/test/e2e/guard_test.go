package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/app/demo/fakeshop"
)

// sale is a ten-item shop. The shopper wants a tenth off each item, and an admin listens for notices.
type sale struct {
	*stack
	store          fakeshop.Shop
	name           string
	shopper, admin *user
	items          []string
	// turns, once set, rations the answers about item 0.
	turns atomic.Pointer[chan struct{}]
}

func (s *sale) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if turns := s.turns.Load(); turns != nil && r.URL.Path == "/0" {
		select {
		case <-*turns:
		case <-s.t.Context().Done():
		}
	}
	s.store.ServeHTTP(w, r)
}

// stallAfterOneRead keeps a price of item 0 from being confirmed, however slow the machine is.
func (s *sale) stallAfterOneRead() (resume func()) {
	turns := make(chan struct{}, 1)
	turns <- struct{}{}
	s.turns.Store(&turns)
	return func() { close(turns) }
}

func usualPrice(item int) int { return 64_999 - 4_100*item }

func (s *sale) set(item int, edit func(*fakeshop.Product)) {
	product := fakeshop.Product{Title: fmt.Sprint("Laptop ", item), SKU: fmt.Sprint(item), Price: fmt.Sprint(usualPrice(item)), Currency: "INR"}
	edit(&product)
	s.store.Put(fmt.Sprint("/", item), product)
}

func (s *sale) setPrice(item, price int) {
	s.set(item, func(p *fakeshop.Product) { p.Price = fmt.Sprint(price) })
}

func (s *sale) setAll(price func(usual int) int) {
	for item := range s.items {
		s.setPrice(item, price(usualPrice(item)))
	}
}

func (s *sale) awaitVerdict(item int, verdict, reason string) {
	s.t.Helper()
	s.awaitColumn(fmt.Sprintf("SELECT DISTINCT reason FROM verdicts WHERE sku = '%d' AND verdict = '%s' AND reason = '%s'", item, verdict, reason), reason)
}

func (s *sale) awaitTold(prices ...string) {
	s.t.Helper()
	eventually(s.t, "prices told", prices, s.shopper.prices)
}

// awaitNotice waits for the admin's newest notice. After a crash, a backlog can mix the readings from
// before and after a repair, and pause the store once more for a moment.
func (s *sale) awaitNotice(kind string) {
	s.t.Helper()
	eventually(s.t, "the admin's newest notice", kind, func() (newest string) {
		var newestAt time.Time
		for _, n := range s.admin.notifications() {
			if n.ObservedAt.After(newestAt) {
				newest, newestAt = n.Kind, n.ObservedAt
			}
		}
		return newest
	})
}

func startSale(t *testing.T) *sale {
	t.Helper()
	s := &sale{stack: startStack(t, strings.Replace(hasty, "confirm_after: 1s", "confirm_after: 2s", 1)), items: make([]string, 10)}
	url := serve(t, s)
	s.name, s.shopper, s.admin = strings.TrimPrefix(url, "http://"), s.addUser("shopper"), s.addUser("operator", "--admin")
	s.setAll(func(usual int) int { return usual })
	for item := range s.items {
		s.items[item] = s.shopper.watch(fmt.Sprint(url, "/", item), fmt.Sprint(usualPrice(item)*9/10))
	}
	for item, id := range s.items {
		s.shopper.awaitConfirmed(id, fmt.Sprint(usualPrice(item), ".00"))
	}
	return s
}

func TestSaleWeek(t *testing.T) {
	t.Parallel()
	s := startSale(t)

	// A glitch is held, through a crash, and is gone before its time is up.
	s.setPrice(0, 649)
	resume := s.stallAfterOneRead()
	s.awaitVerdict(0, "held", "deep_drop")
	s.crash()
	s.setPrice(0, usualPrice(0))
	resume()
	s.start()
	s.awaitVerdict(0, "glitch", "glitch")
	eventually(t, "why the shopper was not told", []string{"649.00 withheld glitch"}, func() (why []string) {
		listed, _ := s.shopper.call(http.MethodGet, "/v1/notifications", nil)["notifications"].([]any)
		for _, entry := range listed {
			n, _ := entry.(object)
			why = append(why, fmt.Sprint(n["price"], " ", n["status"], " ", n["reason"]))
		}
		return why
	})

	// A flash sale lasts, and a 304 confirms it.
	s.setPrice(1, 29_999)
	s.awaitTold("29999.00")
	s.awaitVerdict(1, "accepted", "confirmed")

	// What is sold out tells nobody. Another seller's price is a first price, and is told under its name.
	s.set(2, func(p *fakeshop.Product) { p.Price, p.SoldOut = "45000", true })
	s.set(3, func(p *fakeshop.Product) { p.Price, p.Seller = "44000", "Outlet" })
	s.awaitTold("29999.00", "44000.00")
	if got := s.shopper.notifications()[1].Seller; got != "Outlet" {
		t.Errorf("seller = %q, want Outlet", got)
	}
	s.awaitColumn("SELECT reason FROM notifications WHERE price = 45000", "sold_out")

	// The parser breaks. The pause outlives a crash, and ends once prices are sane again.
	s.setAll(func(usual int) int { return usual / 10 })
	s.awaitNotice("store_paused")
	s.crash()
	s.start()
	if list := s.run("store", "list"); !strings.Contains(list, s.name) || !strings.Contains(list, "paused") {
		t.Errorf("store list = %s, want %s paused", list, s.name)
	}
	s.setAll(func(usual int) int { return usual })
	s.awaitNotice("store_resumed")
	for item, id := range s.items {
		s.shopper.awaitConfirmed(id, fmt.Sprint(usualPrice(item), ".00"))
	}
	s.awaitColumn("SELECT count() FROM price_changes WHERE price < 10000", "0")
	s.awaitColumn("SELECT count() FROM daily_prices WHERE low < 10000", "0")

	// Half off everything, with the old price shown, is a sale.
	want, saleBegan := []string{"29999.00", "44000.00"}, time.Now()
	for item := range s.items {
		half := fmt.Sprint(usualPrice(item) / 2)
		s.set(item, func(p *fakeshop.Product) { p.Price, p.ListPrice = half, p.Price })
		want = append(want, half+".00")
	}
	slices.Sort(want)
	eventually(t, "prices told", want, func() []string { return slices.Sorted(slices.Values(s.shopper.prices())) })
	s.awaitColumn("SELECT concat(argMin(action, occurred_at), ' ', argMax(action, occurred_at)) FROM store_events", "pause resume")
	s.awaitColumn(fmt.Sprintf("SELECT count() FROM store_events WHERE toUnixTimestamp64Milli(occurred_at) > %d", saleBegan.UnixMilli()), "0")
}

func TestOperatorDecidesOnQuarantinedPrices(t *testing.T) {
	t.Parallel()
	s := startSale(t)

	s.run("store", "pause", s.name)
	s.setPrice(0, 50_000)
	s.awaitVerdict(0, "quarantined", "store_paused")
	s.setPrice(0, usualPrice(0))
	s.setPrice(1, 50_001)
	s.awaitVerdict(0, "discarded", "superseded")
	s.awaitVerdict(1, "quarantined", "store_paused")
	s.run("store", "resume", s.name, "--accept")
	s.awaitVerdict(1, "accepted", "operator")
	s.awaitTold("50001.00")

	// A discarded price that is still there is read again, though its page answers 304.
	s.run("store", "pause", s.name)
	s.setPrice(2, 50_002)
	s.awaitVerdict(2, "quarantined", "store_paused")
	s.run("store", "resume", s.name, "--discard")
	s.awaitVerdict(2, "discarded", "operator")
	s.awaitTold("50001.00", "50002.00")
}

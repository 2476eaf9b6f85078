package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/app/demo/fakeshop"
)

// scriptedShop moves a page on by one product at each reading, so a glitch is read once however slow the machine is.
type scriptedShop struct {
	url string

	mu     sync.Mutex
	store  fakeshop.Shop
	coming map[string][]fakeshop.Product
}

func openScriptedShop(t *testing.T) *scriptedShop {
	t.Helper()
	s := &scriptedShop{coming: map[string][]fakeshop.Product{}}
	s.url = serve(t, s)
	return s
}

func (s *scriptedShop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if coming := s.coming[r.URL.Path]; len(coming) > 0 {
		s.store.Put(r.URL.Path, coming[0])
		s.coming[r.URL.Path] = coming[1:]
	}
	s.store.ServeHTTP(w, r)
}

// show gives each product one reading. The last one stays.
func (s *scriptedShop) show(name string, products ...fakeshop.Product) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.coming["/"+name] = append(s.coming["/"+name], products...)
}

// showPrices is show for prices in euros.
func (s *scriptedShop) showPrices(name string, prices ...string) {
	products := make([]fakeshop.Product, len(prices))
	for i, price := range prices {
		products[i] = fakeshop.Product{Title: name, SKU: name, Price: price, Currency: "EUR"}
	}
	s.show(name, products...)
}

// watchAt shows a first price, and gives the item's id once that is confirmed.
func (s *scriptedShop) watchAt(u *user, name, price, target string) string {
	u.stack.t.Helper()
	s.showPrices(name, price)
	item := u.watch(s.url+"/"+name, target)
	u.awaitConfirmed(item, price+".00")
	return item
}

func (s *stack) awaitHistory(sku string, prices ...string) {
	s.t.Helper()
	s.awaitColumn(fmt.Sprintf("SELECT price FROM price_changes WHERE sku = '%s' ORDER BY observed_at", sku), prices...)
}

// kinds lists those of all that the user was told.
func (u *user) kinds() []string {
	var kinds []string
	for _, n := range u.notifications() {
		kinds = append(kinds, n.Kind)
	}
	return kinds
}

func TestASmallGlitchTellsNobodyAndALastingFallTellsOnce(t *testing.T) {
	t.Parallel()
	s, store := startStack(t, hasty), openScriptedShop(t)
	targeted, anyDrop := s.addUser("targeted"), s.addUser("any-drop")
	item := store.watchAt(targeted, "kettle", "100", "90")
	anyDrop.watch(store.url+"/kettle", "")

	store.showPrices("kettle", "80", "100")
	s.awaitHistory("kettle", "100", "80", "100")
	targeted.awaitConfirmed(item, "100.00")

	// The last fall shows that nothing more was on its way.
	var told []string
	for _, price := range []string{"79.99", "70.00"} {
		store.showPrices("kettle", price)
		told = append(told, price)
		eventually(t, "prices told for a target", told, targeted.prices)
		eventually(t, "prices told for any drop", told, anyDrop.prices)
	}
	s.awaitColumn("SELECT count() FROM notifications WHERE status != 'withheld'", "4")
}

func TestANewWatchWithoutATargetHearsOfAFallButNotOfTheEndOfASpike(t *testing.T) {
	t.Parallel()
	s, store := startStack(t, hasty), openScriptedShop(t)
	shopper := s.addUser("shopper")
	store.watchAt(shopper, "kettle", "80", "")
	lamp := store.watchAt(shopper, "lamp", "100", "")

	store.showPrices("lamp", "160", "100")
	s.awaitHistory("lamp", "100", "160", "100")
	shopper.awaitConfirmed(lamp, "100.00")
	store.showPrices("kettle", "30")
	eventually(t, "prices told", []string{"30.00"}, shopper.prices)

	// A real fall of the lamp comes after anything that its spike could have told.
	store.showPrices("lamp", "90")
	eventually(t, "prices told", []string{"30.00", "90.00"}, shopper.prices)
	s.awaitColumn("SELECT price FROM notifications WHERE status != 'withheld' ORDER BY price", "30", "90")
}

func TestAPageFirstSeenSoldOutIsNotFailingAndTellsOfItsRestock(t *testing.T) {
	t.Parallel()
	s := startStack(t, strings.Replace(hasty, "daily_cap: 0", "daily_cap: 0, failing_checks: 2, failing_after: 0", 1))
	store, shopper, other := openScriptedShop(t), s.addUser("shopper"), s.addUser("other")

	// The page without a price shows that these settings do report a failing one.
	store.show("blank", fakeshop.Product{Title: "blank", SKU: "blank"})
	other.watch(store.url+"/blank", "")
	store.show("kettle", slices.Repeat([]fakeshop.Product{{Title: "kettle", SKU: "kettle", SoldOut: true}}, 5)...)
	store.showPrices("kettle", "80")
	shopper.addWatch(object{"url": store.url + "/kettle", "back_in_stock": true})

	eventually(t, "what the blank page told", []string{"watch_failing"}, other.kinds)
	eventually(t, "what the sold-out page told", []string{"back_in_stock"}, shopper.kinds)
	s.awaitColumn("SELECT toString(kind) AS k FROM notifications WHERE status != 'withheld' ORDER BY k", "back_in_stock", "watch_failing")
}

func TestATenfoldFallPausesATwoItemShopButIsToldOfALoneItem(t *testing.T) {
	t.Parallel()
	s, pair, lone := startStack(t, hasty), openScriptedShop(t), openScriptedShop(t)
	shopper, admin := s.addUser("shopper"), s.addUser("operator", "--admin")
	pair.watchAt(shopper, "kettle", "80", "50")
	pair.watchAt(shopper, "lamp", "130", "")
	misread := shopper.list("watches", "watch_id")
	lone.watchAt(shopper, "chair", "200", "150")
	storeNotices := func() []string {
		return slices.DeleteFunc(admin.kinds(), func(kind string) bool { return !strings.HasPrefix(kind, "store_") })
	}

	pair.showPrices("kettle", "8")
	pair.showPrices("lamp", "13")
	eventually(t, "the admin's notices", []string{"store_paused"}, storeNotices)

	lone.showPrices("chair", "20")
	eventually(t, "prices told", []string{"20.00"}, shopper.prices)
	if told := shopper.notifications()[0]; !told.MayBeError {
		t.Errorf("the shopper was told %+v, want it marked as a possible error", told)
	}
	eventually(t, "the admin's notices while the pair is watched", []string{"store_paused"}, storeNotices)

	for _, id := range misread {
		shopper.call(http.MethodDelete, "/v1/watches/"+id, nil)
	}
	eventually(t, "the admin's notices", []string{"store_paused", "store_resumed"}, storeNotices)
	s.awaitColumn("SELECT price FROM notifications WHERE kind = 'price_drop' AND status != 'withheld'", "20")
	s.awaitHistory("kettle", "80")
	s.awaitHistory("lamp", "130")
}

func TestPushesAtOneInstantEndAtTheLast(t *testing.T) {
	skipOnCluster(t, "engines that it can watch come to rest")
	t.Parallel()
	e := newEmbedded(t, hasty)
	e.start()
	admin, at := e.addUser("scraper", "--admin"), time.Now().Add(-time.Minute)
	readings := func(sku string, at time.Time, prices ...int) (rows []object) {
		for _, price := range prices {
			rows = append(rows, object{"observed_at": at, "store": "corner-shop", "sku": sku, "price": price, "currency": "EUR"})
		}
		return rows
	}
	push := func(rows ...[]object) {
		admin.call(http.MethodPost, "/v1/observations", slices.Concat(rows...))
		e.awaitRest()
	}
	for _, sku := range []string{"new", "known"} {
		admin.addWatch(object{"store": "corner-shop", "sku": sku, "target_price": 70})
	}
	push(readings("known", at.Add(-2*longestWait), 100), readings("known", at.Add(-longestWait), 100))

	want := []string{"100.00", "100.00"}
	for _, request := range []string{"the request", "its repeat"} {
		push(readings("new", at, 100, 60, 100), readings("known", at, 100, 60, 100))
		if got := admin.list("watches", "current_price"); !slices.Equal(got, want) {
			t.Fatalf("after %s the prices are %v, want %v", request, got, want)
		}
		e.awaitColumn("SELECT price FROM current_prices", "100", "100")
	}

	push(readings("new", at.Add(longestWait), 100), readings("known", at.Add(longestWait), 100))
	eventually(t, "confirmed prices", want, admin.confirmedPrices)
	e.awaitColumn("SELECT count() FROM notifications WHERE kind = 'price_drop' AND status != 'withheld'", "0")
}

func TestADropWhoseOnlyMessageFailedIsToldOnceTheReceiverWorks(t *testing.T) {
	t.Parallel()
	s, store := startStack(t, hasty), openScriptedShop(t)
	shopper := &user{stack: s, token: s.run("user", "add", "shopper"), messages: map[string]string{}}
	var isMended atomic.Bool
	webhook := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isMended.Load() {
			shopper.receive(w, r)
		} else {
			w.WriteHeader(http.StatusGone) // Any other refusal would be retried. This one disables the channel.
		}
	}))
	shopper.call(http.MethodPost, "/v1/channels", object{"type": "webhook", "url": webhook})
	store.watchAt(shopper, "kettle", "100", "")

	store.showPrices("kettle", "80")
	s.awaitColumn("SELECT DISTINCT reason FROM notifications WHERE status = 'failed'", "delivery_failed")
	eventually(t, "the status of the channel", []string{"disabled"}, func() []string { return shopper.list("channels", "status") })
	isMended.Store(true)
	shopper.call(http.MethodPatch, "/v1/channels/"+shopper.list("channels", "channel_id")[0], object{"enabled": true})
	eventually(t, "prices told", []string{"80.00"}, shopper.prices)

	store.showPrices("kettle", "70")
	eventually(t, "prices told", []string{"80.00", "70.00"}, shopper.prices)
	s.awaitColumn("SELECT price FROM notifications WHERE status = 'sent' ORDER BY price DESC", "80", "70")
}

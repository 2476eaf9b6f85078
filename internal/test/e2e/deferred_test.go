package e2e

import (
	"net/http"
	"testing"

	"github.com/pricetide/pricetide/internal/app/demo/fakeshop"
)

// The items are polled once an hour, so only the check before sending can find that a deal has ended.
func TestADeferredNotificationGetsAFreshCheck(t *testing.T) {
	t.Parallel()
	s := startStack(t, `
fetch:  {allow_private: true, rate: 200}
guard:  {confirm_after: 1s}
notify: {digest_wait: 0, min_gap: 0}
`)
	var store fakeshop.Shop
	url := serve(t, &store)
	shopper := &user{stack: s, token: s.run("user", "add", "shopper"), messages: map[string]string{}}
	for path, price := range map[string]string{"/lasting": "650", "/ending": "660"} {
		store.Put(path, priced(price))
		shopper.watch(url+path, "700")
	}
	s.awaitColumn("SELECT reason FROM notifications", "no_channel", "no_channel")

	store.Put("/ending", priced("800"))
	s.crash()
	s.start()
	shopper.call(http.MethodPost, "/v1/channels", object{"type": "webhook", "url": serve(t, http.HandlerFunc(shopper.receive))})
	s.awaitColumn("SELECT concat(status, ' ', reason) FROM notifications ORDER BY price", "sent target_met", "withdrawn price_gone")
	eventually(t, "prices told", []string{"650.00"}, shopper.prices)
}

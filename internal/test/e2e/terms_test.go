package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/pricetide/pricetide/internal/app/demo/fakeshop"
)

func TestANewCurrencyOrCouponIsNoDrop(t *testing.T) {
	t.Parallel()
	s := startStack(t, hasty)
	var store fakeshop.Shop
	url, shopper := serve(t, &store)+"/fan", s.addUser("shopper")
	fan := fakeshop.Product{Title: "Fan", SKU: "1", Price: "900", Currency: "USD"}
	store.Put("/fan", fan)
	item := shopper.watch(url, "700")
	shopper.awaitConfirmed(item, "900.00")

	fan.MemberPrice = "650"
	store.Put("/fan", fan)
	eventually(t, "the coupon price", []string{"650.00"}, func() []string {
		return []string{fmt.Sprint(shopper.call(http.MethodGet, "/v1/items/"+item, nil)["coupon_price"])}
	})

	store.Put("/fan", fakeshop.Product{Title: "Fan", SKU: "1", Price: "500", Currency: "EUR"})
	s.awaitColumn("SELECT reason FROM notifications WHERE price = 500", "other_currency")

	// A target that is set now is in the currency that the user sees.
	shopper.watch(url, "600")
	eventually(t, "prices told", []string{"500.00"}, shopper.prices)
}

func TestAPageThatIsGoneTellsItsWatchersOnce(t *testing.T) {
	t.Parallel()
	s := startStack(t, hasty)
	var store fakeshop.Shop
	url, early, late := serve(t, &store)+"/fan", s.addUser("early"), s.addUser("late")
	kinds := func(u *user) func() []string {
		return func() (got []string) {
			for _, n := range u.notifications() {
				got = append(got, n.Kind+": "+n.Detail)
			}
			return got
		}
	}
	const gone = "watch_failing: the store answered 404"
	early.watch(url, "700")
	eventually(t, "what the first watcher heard", []string{gone}, kinds(early))
	late.watch(url, "")
	eventually(t, "what a later watcher heard", []string{gone}, kinds(late))

	store.Put("/fan", priced("650"))
	eventually(t, "what the first watcher heard", []string{gone, "price_drop: "}, kinds(early))
	s.awaitColumn("SELECT DISTINCT reason FROM notifications WHERE kind = 'watch_failing' AND status = 'sent'", "gone")
}

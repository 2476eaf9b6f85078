package e2e

import (
	"net/http"
	"testing"

	"github.com/pricetide/pricetide/internal/app/demo/fakeshop"
)

func TestAnotherProductAtALinkIsNoDrop(t *testing.T) {
	t.Parallel()
	s := startStack(t, hasty)
	var store fakeshop.Shop
	url, buyer := serve(t, &store)+"/phone", s.addUser("buyer")
	own := fakeshop.Product{Title: "Phone 14 128GB", SKU: "P14", Price: "999", Currency: "USD"}
	successor := fakeshop.Product{Title: "Phone 15 128GB", SKU: "P15", Price: "699", Currency: "USD"}
	store.Put("/phone", own)
	item := buyer.watch(url, "900")
	buyer.awaitConfirmed(item, "999.00")
	read := func(field string) func() any {
		return func() any { return buyer.call(http.MethodGet, "/v1/items/"+item, nil)[field] }
	}
	// The first check may have begun before the call, so this waits for two.
	awaitGone := func() {
		for range 2 {
			last := read("checked_at")()
			eventually(t, "whether it was checked again", true, func() bool { return read("checked_at")() != last })
		}
		eventually(t, "the status", any("gone"), read("check_status"))
		eventually(t, "the title", any(own.Title), read("title"))
	}

	store.Put("/phone", successor)
	awaitGone()
	s.crash()
	s.loseRedis()
	s.run("restore", "--config", s.config)
	s.start()
	awaitGone()

	own.Price = "850"
	store.Put("/phone", own)
	eventually(t, "prices told", []string{"850.00"}, buyer.prices)
	s.awaitColumn("SELECT DISTINCT toString(toInt32(price)) AS p FROM price_changes ORDER BY p", "850", "999")

	store.Put("/phone", successor)
	awaitGone()
	buyer.call(http.MethodDelete, "/v1/watches/"+buyer.list("watches", "watch_id")[0], nil)
	buyer.awaitConfirmed(buyer.watch(url, "600"), "699.00")
	eventually(t, "the title", any(successor.Title), read("title"))
}

package api

import (
	"net/http"
	"testing"
)

func TestASelectorMakesAnItemOfItsOwn(t *testing.T) {
	t.Parallel()
	shopper := newFixture(t).user(t, "shopper")
	const create = "POST /v1/watches"
	plain := shopper.do(create, `{"url":"https://shop.example.com/tv"}`).is(http.StatusCreated).has(`{"selector":null}`)
	selected := shopper.do(create, `{"url":"https://shop.example.com/tv","selector":" #price "}`).is(http.StatusCreated)
	if plain.text("item_id") == selected.text("item_id") {
		t.Error("the two watches share an item")
	}
	shopper.do("GET /v1/watches/" + selected.text("watch_id")).is(http.StatusOK).has(`{"selector":"#price"}`)
	shopper.do(create, `{"item_id":"`+selected.text("item_id")+`"}`).is(http.StatusCreated).has(`{"selector":"#price"}`)

	shopper.do(create, `{"url":"https://shop.example.com/tv","selector":"p["}`).isProblem(http.StatusUnprocessableEntity, "not a CSS selector")
	shopper.do(create, `{"store":"shop","sku":"1","selector":"p"}`).isProblem(http.StatusUnprocessableEntity, "give url")
}

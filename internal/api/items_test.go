package api

import (
	"net/http"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/test/enginetest"
	"github.com/pricetide/pricetide/internal/test/stagetest"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages"
)

func TestItemsAndWatchesShowTheLatestPriceAndCheck(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	stagetest.Start(t, f.Pipeline, stages.Dedup)
	stagetest.Start(t, f.Pipeline, stages.Match)
	shopper, admin := f.user(t, "shopper"), f.admin(t)
	created := shopper.do("POST /v1/watches", watchKettle).is(http.StatusCreated)
	becomes := func(want string) {
		t.Helper()
		enginetest.Eventually(t, func() error {
			return shopper.do("GET /v1/items/" + created.text("item_id")).is(http.StatusOK).compare(want)
		})
		shopper.do("GET /v1/watches").is(http.StatusOK).list("watches")[0].has(want)
	}

	offer := &schemas.Offer{Price: &schemas.Money{Minor: 18500, Currency: "KWD"}, Stock: schemas.Stock_STOCK_IN}
	price := &schemas.Price{Item: kettle, Offer: offer, ObservedAtMs: time.Now().UnixMilli(), Verdict: schemas.Verdict_VERDICT_UNCONFIRMED}
	if _, err := pipeline.Prices.Publish(t.Context(), f.Pipeline, &schemas.PriceEvent{Event: &schemas.PriceEvent_Price{Price: price}}); err != nil {
		t.Fatal(err)
	}
	becomes(`{"title":"Kettle","current_price":18.500,"currency":"KWD","in_stock":true,"confirmed":false}`)
	admin.do("POST /v1/watches", watchKettle).is(http.StatusCreated).has(`{"current_price":18.500}`)

	admin.do("POST /v1/observations", `[{"store":"corner","sku":"42","status":"blocked","cause":"a bot check"}]`).is(http.StatusAccepted)
	becomes(`{"current_price":18.500,"check_status":"blocked","check_cause":"a bot check"}`)
	admin.do("GET /v1/items/1").isProblem(http.StatusNotFound)
}

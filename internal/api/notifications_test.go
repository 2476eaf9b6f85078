package api

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
	"github.com/pricetide/pricetide/pipeline"
	"github.com/pricetide/pricetide/schemas"
)

var firstOfMarch = time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC)

// record returns once the outcomes can be queried as the user's.
func (f *fixture) record(user client, outcomes ...*schemas.Outcome) {
	user.t.Helper()
	userID, _ := ident.Parse(user.id)
	events := mapSlice(outcomes, func(outcome *schemas.Outcome) *schemas.DeliveryEvent {
		outcome.Alert.UserId = userID
		return &schemas.DeliveryEvent{Event: &schemas.DeliveryEvent_Outcome{Outcome: outcome}}
	})
	positions, err := pipeline.Deliveries.Publish(user.t.Context(), f.Pipeline, events...)
	if err == nil {
		err = pipeline.Deliveries.Await(user.t.Context(), f.Pipeline, "outcomes", positions)
	}
	if err != nil {
		user.t.Fatal(err)
	}
}

// drop is of watch 1 if its id is odd, and else of watch 2. Drops share a time in threes, so that pages end inside a tie.
func drop(id uint64, status schemas.Disposition, reason string) *schemas.Outcome {
	atMs := firstOfMarch.UnixMilli() + int64(id/3)
	return &schemas.Outcome{Disposition: status, Reason: reason, AtMs: atMs, Alert: &schemas.Alert{
		Id: id, WatchId: 2 - id%2, Kind: schemas.AlertKind_ALERT_KIND_PRICE_DROP, Item: kettle,
		Offer: reading(firstOfMarch, 1850, "Outlet").GetOffer(), ObservedAtMs: atMs, DecidedAtMs: atMs,
	}}
}

func TestNotificationsAreFilteredAndPaged(t *testing.T) {
	t.Parallel()
	f, _ := newRecordingFixture(t)
	shopper := f.user(t, "shopper")
	var held []*schemas.Outcome
	for id := range uint64(7) {
		held = append(held, drop(id+1, schemas.Disposition_DISPOSITION_WITHHELD, "large_drop"))
	}
	f.record(shopper, held...)
	f.record(shopper,
		drop(1, schemas.Disposition_DISPOSITION_SENT, "target_met"),
		drop(2, schemas.Disposition_DISPOSITION_WITHDRAWN, "price_gone"),
		drop(4, schemas.Disposition_DISPOSITION_SENT, "target_met"),
		drop(7, schemas.Disposition_DISPOSITION_SENT, "target_met"))

	for filter, want := range map[string][]string{
		"":                        {"7", "6", "5", "4", "3", "2", "1"},
		"&status=sent":            {"7", "4", "1"},
		"&status=withheld":        {"6", "5", "3"},
		"&status=failed":          nil,
		"&watch_id=2":             {"6", "4", "2"},
		"&watch_id=1&status=sent": {"7", "1"},
	} {
		for limit := 1; limit <= 3; limit++ {
			route := fmt.Sprint("GET /v1/notifications?limit=", limit, filter)
			if got := shopper.listAll(route, "notifications", "id"); !slices.Equal(got, want) {
				t.Errorf("%s: %v, want %v", route, got, want)
			}
		}
	}
	shopper.do("GET /v1/notifications?status=withdrawn&limit=1").is(http.StatusOK).has(`{"next_cursor":null}`).list("notifications")[0].has(
		`{"id":"2","watch_id":"2","kind":"price_drop","store":"corner","price":18.50,"currency":"EUR","seller":"Outlet","detail":null,
		"status":"withdrawn","reason":"price_gone","decided_at":"2024-03-01T00:00:00Z"}`)
	f.user(t, "stranger").do("GET /v1/notifications?watch_id=2").is(http.StatusOK).has(`{"notifications":[]}`)
	for _, parameter := range []string{"status", "watch_id", "cursor"} {
		shopper.do("GET /v1/notifications?"+parameter+"=x").isProblem(http.StatusUnprocessableEntity, "query."+parameter)
	}
}

func TestANoticeHasItsTextAndNoPrice(t *testing.T) {
	t.Parallel()
	f, _ := newRecordingFixture(t)
	admin := f.admin(t)
	f.record(admin, &schemas.Outcome{Disposition: schemas.Disposition_DISPOSITION_SENT, Reason: "same_factor", Alert: &schemas.Alert{
		Id: 1, Kind: schemas.AlertKind_ALERT_KIND_STORE_PAUSED, Item: &schemas.Item{Store: "corner"},
		Detail: "9 of 10 prices fell tenfold.", DecidedAtMs: firstOfMarch.UnixMilli(),
	}})
	admin.do("GET /v1/notifications").is(http.StatusOK).list("notifications")[0].has(
		`{"kind":"store_paused","store":"corner","detail":"9 of 10 prices fell tenfold.","status":"sent",
		"watch_id":null,"item_id":null,"price":null,"currency":null,"observed_at":null}`)
}

func TestAPriceThatMayBeAnErrorIsListedAsOne(t *testing.T) {
	t.Parallel()
	f, _ := newRecordingFixture(t)
	shopper := f.user(t, "shopper")
	doubted := drop(2, schemas.Disposition_DISPOSITION_SENT, "target_met")
	doubted.Alert.MayBeError = true
	f.record(shopper, drop(1, schemas.Disposition_DISPOSITION_SENT, "target_met"), doubted)
	listed := shopper.do("GET /v1/notifications").is(http.StatusOK).list("notifications")
	listed[0].has(`{"id":"2","may_be_error":true}`)
	listed[1].has(`{"id":"1","may_be_error":false}`)
}

func TestAWithdrawalFromAMessageEndsSendingButNotSent(t *testing.T) {
	t.Parallel()
	f, _ := newRecordingFixture(t)
	shopper := f.user(t, "shopper")
	withdrawal := func(id uint64) *schemas.Outcome {
		outcome := drop(id, schemas.Disposition_DISPOSITION_WITHDRAWN, "price_gone")
		outcome.ChannelIds = []uint64{1}
		return outcome
	}
	f.record(shopper,
		drop(1, schemas.Disposition_DISPOSITION_SENDING, "target_met"), withdrawal(1),
		drop(2, schemas.Disposition_DISPOSITION_SENT, "target_met"), withdrawal(2))
	if got := shopper.listAll("GET /v1/notifications?limit=9", "notifications", "status"); !slices.Equal(got, []string{"sent", "withdrawn"}) {
		t.Errorf("the statuses are %q", got)
	}
}

package api

import (
	"net/http"
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/ident"
)

func TestAForgottenItemStillHasItsLastPrice(t *testing.T) {
	t.Parallel()
	f, _ := newRecordingFixture(t)
	// The match stage is not running, so only ClickHouse knows of the import.
	longAgo := time.Now().AddDate(-2, 0, 0)
	f.importKettle(t, reading(longAgo, 2000, ""), reading(longAgo.Add(time.Hour), 1850, ""))

	f.admin(t).do("GET /v1/items/" + ident.Format(kettle.GetId())).is(http.StatusOK).
		has(`{"title":"Kettle","current_price":18.50,"confirmed":false}`)
}

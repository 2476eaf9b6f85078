package guard_test

import (
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/internal/rules/guard"
)

func TestTwoHeldItemsVouchForEachOtherAfterARestore(t *testing.T) {
	r := stocked(t, schemas.Source_SOURCE_PAGE, 10)
	for id, percent := range []int64{50, 30} {
		r.shelf[id] = euros(r.shelf[id].GetPrice().GetMinor() * percent / 100)
		r.check(uint64(id))
	}
	r.store.Evidence = &state.Evidence{}
	for _, item := range r.store.Items {
		guard.RestoreSample(r.store.Evidence, item)
	}
	r.wait(2*defaults.ConfirmAfter + time.Minute)
	r.sweep()
	r.expectShelfAccepted()
}

package guard_test

import (
	"testing"
	"time"

	"github.com/pricetide/pricetide/internal/base/state"
	"github.com/pricetide/pricetide/schemas"
	"github.com/pricetide/pricetide/stages/internal/rules/guard"
)

func TestTwoHeldItemsAreEvidenceForEachOtherAfterARestore(t *testing.T) {
	r := stocked(t, schemas.Source_SOURCE_PAGE, 10)
	for id, percent := range []int64{50, 30} {
		r.pages[id] = euros(r.pages[id].GetPrice().GetMinor() * percent / 100)
		r.check(uint64(id))
	}
	r.judge.Evidence = &state.Evidence{}
	for _, item := range r.judge.Items {
		guard.RestoreSample(r.judge.Evidence, item)
	}
	r.wait(2*defaults.ConfirmAfter + time.Minute)
	r.checkAll()
	r.expectPagesAccepted()
}

package guard_test

import (
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/schemas"
)

func TestItemsWithASelectorAreNoEvidence(t *testing.T) {
	r := stocked(t, schemas.Source_SOURCE_PAGE, 10)
	health, evidence := proto.CloneOf(r.judge.Health), proto.CloneOf(r.judge.Evidence)
	r.selector = ".price"
	// They begin without a price, gain one, fall by a factor of 100 together, stay there, and lose it.
	for _, minor := range []int64{0, 10_000, 10_000, 100, 100, 0} {
		r.judge.Now, r.prices = r.judge.Now.Add(31*time.Minute), nil
		for id := range int64(50) {
			status, offer := schemas.Status_STATUS_PRICED, euros(minor*(id+1))
			if minor == 0 {
				status, offer = schemas.Status_STATUS_NO_PRICE, nil
			}
			r.observe(uint64(100+id), r.judge.Now, status, offer)
		}
	}
	if !proto.Equal(r.judge.Health, health) || !proto.Equal(r.judge.Evidence, evidence) || r.fullChecks > 0 {
		t.Errorf("the store's health became %v, on the evidence %v", r.judge.Health, r.judge.Evidence)
	}
	if accepted := r.judge.Items[100].GetAccepted(); accepted.GetOffer().GetPrice().GetMinor() != 100 || accepted.GetReason() != "deep_drop" {
		t.Errorf("want the drop held and then accepted, got %v", accepted)
	}
}

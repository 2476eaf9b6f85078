package guard_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/schemas"
)

// eventfulDays puts a store through changes, glitches, lost prices and a broken parser.
func eventfulDays(t *testing.T, source schemas.Source, seed uint64, forgetful bool) *rig {
	r, random := stocked(t, source, 60), rand.New(rand.NewPCG(seed, 0))
	r.forgetful = forgetful
	usual := slices.Clone(r.pages)
	for round := range 60 {
		for id, offer := range usual {
			switch minor, luck := offer.GetPrice().GetMinor(), random.IntN(100); {
			case round%20 == 10, luck == 0:
				r.pages[id] = euros(minor/100 + 1)
			case luck == 1:
				r.pages[id] = nil
			case luck < 5:
				usual[id] = euros(minor * (70 + random.Int64N(60)) / 100)
				fallthrough
			default:
				r.pages[id] = usual[id]
			}
		}
		r.checkAll()
		r.wait(time.Duration(random.IntN(100)) * time.Minute)
	}
	return r
}

func TestRoutineChecksOfSettledItemsNeedNoState(t *testing.T) {
	for _, source := range []schemas.Source{schemas.Source_SOURCE_PAGE, schemas.Source_SOURCE_PUSH} {
		for seed := range uint64(5) {
			want, got := eventfulDays(t, source, seed, false), eventfulDays(t, source, seed, true)
			if got.forgotten < 1_000 || len(want.events) == 0 {
				t.Fatalf("%v, seed %d: %d checks went without state and the store had %d events, which proves little", source, seed, got.forgotten, len(want.events))
			}
			isSame := slices.EqualFunc(got.prices, want.prices, func(a, b *schemas.Price) bool { return proto.Equal(a, b) })
			if !isSame || !proto.Equal(got.judge.Evidence, want.judge.Evidence) || !proto.Equal(got.judge.Health, want.judge.Health) {
				t.Errorf("%v, seed %d: the verdicts or the evidence differ", source, seed)
			}
		}
	}
}

package rows

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/schemas"
)

// keptOptions is how many of the cheapest offers a merged offer lists as its options.
const keptOptions = 5

// Cheapest merges the offers for one fare at one instant. The result is the cheapest offer that can be bought, with the
// median and the options of all that can be bought. The order of the offers, and repeats among them, do not matter.
func Cheapest(offers []*schemas.Offer) *schemas.Offer {
	offers = slices.SortedFunc(slices.Values(offers), compareOffers)
	offers = slices.CompactFunc(offers, func(a, b *schemas.Offer) bool { return compareOffers(a, b) == 0 })
	best := offers[0]
	offers = slices.DeleteFunc(offers, func(offer *schemas.Offer) bool { return !offer.Buyable() })
	if len(offers) < 2 {
		return best
	}
	best = proto.CloneOf(best)
	lower, upper := offers[(len(offers)-1)/2].GetPrice(), offers[len(offers)/2].GetPrice()
	median := (lower.GetMinor() + upper.GetMinor() + 1) / 2 // Rounded half up.
	best.Fare.MedianPrice = &schemas.Money{Minor: median, Currency: lower.GetCurrency()}
	for _, offer := range offers[:min(len(offers), keptOptions)] {
		best.Fare.Options = append(best.Fare.Options, &schemas.FareOption{
			Price:     offer.GetPrice(),
			Carrier:   offer.GetFare().GetCarrier(),
			FareClass: offer.GetFare().GetFareClass(),
		})
	}
	return best
}

func compareOffers(a, b *schemas.Offer) int {
	x, y := a.GetFare(), b.GetFare()
	return cmp.Or(
		falseFirst(!a.Buyable(), !b.Buyable()),
		cmp.Compare(a.GetPrice().GetMinor(), b.GetPrice().GetMinor()),
		// An offer with one seat left causes no alert, so it must not hide other offers at the same price.
		falseFirst(x.GetSeatsLeft() == 1, y.GetSeatsLeft() == 1),
		strings.Compare(x.GetCarrier(), y.GetCarrier()),
		strings.Compare(x.GetFareClass(), y.GetFareClass()),
		cmp.Compare(y.GetSeatsLeft(), x.GetSeatsLeft()),
		cmp.Compare(b.GetStock(), a.GetStock()),
	)
}

func falseFirst(a, b bool) int {
	return strings.Compare(strconv.FormatBool(a), strconv.FormatBool(b))
}

// MergeFares merges the priced observations of each fare and instant into the first of them. It keeps all others.
func MergeFares(observations []*schemas.Observation) []*schemas.Observation {
	type search struct {
		itemID uint64
		atMs   int64
	}
	searchOf := func(o *schemas.Observation) search { return search{o.GetItem().GetId(), o.GetObservedAtMs()} }
	found := map[search][]*schemas.Offer{}
	merged := make([]*schemas.Observation, 0, len(observations))
	for _, observation := range observations {
		if observation.GetOffer().GetFare() != nil {
			key := searchOf(observation)
			found[key] = append(found[key], observation.GetOffer())
			if len(found[key]) > 1 {
				continue
			}
		}
		merged = append(merged, observation)
	}
	for _, observation := range merged {
		if observation.GetOffer().GetFare() != nil {
			observation.Offer = Cheapest(found[searchOf(observation)])
		}
	}
	return merged
}

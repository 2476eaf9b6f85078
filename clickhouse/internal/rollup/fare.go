package rollup

import (
	"cmp"
	"encoding/json"

	"github.com/pricetide/pricetide/schemas"
)

// Fare is what a comparable offer says about a flight. It is zero for a product.
type Fare struct {
	Carrier, Class, Provider string
	// Options is a JSON array of the cheapest options, or empty.
	Options     string
	MedianPrice int64
	SeatsLeft   int32
	Stale       bool
}

type option struct {
	Price           int64  `json:"price"`
	Carrier         string `json:"carrier,omitempty"`
	Class           string `json:"fare_class,omitempty"`
	Stops           int32  `json:"stops,omitempty"`
	DurationMinutes int32  `json:"duration_minutes,omitempty"`
	DepartsAt       string `json:"departs_at,omitempty"`
}

func fareOf(price *schemas.Money, fare *schemas.Fare) Fare {
	flat := Fare{
		Carrier: fare.GetCarrier(), Class: fare.GetFareClass(), Provider: fare.GetProvider(),
		MedianPrice: AmountBeside(price, fare.GetMedianPrice()), SeatsLeft: fare.GetSeatsLeft(), Stale: fare.GetStale(),
	}
	var options []option
	for _, o := range fare.GetOptions() {
		options = append(options, option{
			Price: AmountBeside(price, o.GetPrice()), Carrier: o.GetCarrier(), Class: o.GetFareClass(),
			Stops: o.GetStops(), DurationMinutes: o.GetDurationMinutes(), DepartsAt: o.GetDepartsAt(),
		})
	}
	if len(options) > 0 {
		encoded, _ := json.Marshal(options) // Whole numbers and strings always encode.
		flat.Options = string(encoded)
	}
	return flat
}

// differsFrom compares what the price hash covers.
func (f Fare) differsFrom(other Fare) bool {
	return f.Class != other.Class || f.Stale != other.Stale || (f.SeatsLeft == 1) != (other.SeatsLeft == 1)
}

// compareFares puts first the one that says more.
func compareFares(a, b Fare) int {
	return cmp.Or(
		cmp.Compare(len(b.Options), len(a.Options)),
		cmp.Compare(b.Options, a.Options),
		cmp.Compare(b.MedianPrice, a.MedianPrice),
		cmp.Compare(b.SeatsLeft, a.SeatsLeft),
		cmp.Compare(b.Carrier, a.Carrier),
		cmp.Compare(b.Class, a.Class),
		cmp.Compare(b.Provider, a.Provider),
		trueFirst(b.Stale, a.Stale),
	)
}

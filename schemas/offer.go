package schemas

import (
	"cmp"
	"encoding/binary"
	"strconv"

	"github.com/cespare/xxhash/v2"
)

// Hash is the price hash: equal for offers of the same price, currency, stock and seller.
// Fares must also agree in their class, in being stale, and in being the last seat.
func (x *Offer) Hash() uint64 {
	var scratch [64]byte
	text := binary.BigEndian.AppendUint64(scratch[:0], uint64(x.GetPrice().GetMinor()))
	text = append(text, byte(x.GetStock()))
	text = append(text, x.GetPrice().GetCurrency()...)
	if fare := x.GetFare(); fare != nil {
		text = strconv.AppendBool(strconv.AppendBool(text, fare.GetSeatsLeft() == 1), fare.GetStale())
		text = append(text, fare.GetFareClass()...)
	}
	return xxhash.Sum64(append(text, x.GetSeller()...))
}

// Buyable reports whether x is an offer that is not known to be sold out.
func (x *Offer) Buyable() bool {
	return x != nil && x.GetStock() != Stock_STOCK_OUT
}

// SubjectID gives the id under which an item is watched: its own or, for a fare, its route's.
func (x *Item) SubjectID() uint64 {
	if flight := x.GetFlight(); flight != nil {
		return flight.GetRoute().GetId()
	}
	return x.GetId()
}

// Succeeded reports whether a check with this status learned the item's price.
func (x Status) Succeeded() bool {
	return x == Status_STATUS_PRICED || x == Status_STATUS_UNCHANGED
}

// StoreName gives the store that an event is about, by which its topic is partitioned.
func (x *ChangeEvent) StoreName() string {
	return cmp.Or(x.GetChange().GetObservation().GetItem().GetStore(), x.GetChecks().GetStore(), x.GetCommand().GetStore(), x.GetOutage().GetItem().GetStore())
}

package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/pricetide/pricetide/schemas"
)

const (
	// maxTextBytes bounds the text of one item or offer, so that what a stage derives from it fits a record.
	maxTextBytes = 16 << 10
	// maxClockSkew is how far the clock that timed a reading may run ahead of the one that publishes it.
	maxClockSkew = 5 * time.Minute
)

var errEmptyEvent = errors.New("the event is empty or of a kind that this version does not know")

func validateUserEvent(e *schemas.UserEvent) error {
	return require(userRoute(e) != "0", "a user id")
}

func validateWatch(w *schemas.Watch) error {
	return require(w.GetId() != 0 && w.GetUserId() != 0 && w.GetItem().GetId() != 0, "a watch, user and item id")
}

func validateObservation(o *schemas.Observation) error {
	if err := cmp.Or(validateItem(o.GetItem()), validateTime(o.GetObservedAtMs())); err != nil {
		return err
	}
	if o.GetStatus() == schemas.Status_STATUS_PRICED || o.GetOffer() != nil {
		return cmp.Or(validateOffer(o.GetOffer()), validateFare(o.GetItem().GetFlight(), o.GetOffer()), require(o.GetStatus().Succeeded(), "the status priced, as it has an offer"))
	}
	return cmp.Or(require(o.GetStatus() != schemas.Status_STATUS_UNSPECIFIED, "a status"), validateText(o.GetCause()))
}

func validateChangeEvent(e *schemas.ChangeEvent) error {
	switch event := e.GetEvent().(type) {
	case *schemas.ChangeEvent_Change:
		observation := event.Change.GetObservation()
		return cmp.Or(validateObservation(observation), require(observation.GetOffer() != nil, "an offer"))
	case *schemas.ChangeEvent_Checks:
		return require(event.Checks.GetStore() != "", "a store")
	case *schemas.ChangeEvent_Outage:
		return validateItem(event.Outage.GetItem())
	case *schemas.ChangeEvent_Command:
		return cmp.Or(require(event.Command.GetStore() != "", "a store"), validateText(event.Command.GetStore(), event.Command.GetNote()))
	default:
		return errEmptyEvent
	}
}

func validatePriceEvent(e *schemas.PriceEvent) error {
	switch event := e.GetEvent().(type) {
	case *schemas.PriceEvent_Price:
		return cmp.Or(validateItem(event.Price.GetItem()), validateTime(event.Price.GetObservedAtMs()), validateOffer(event.Price.GetOffer()))
	case *schemas.PriceEvent_History:
		for _, reading := range event.History.GetReadings() {
			if err := cmp.Or(validateTime(reading.GetObservedAtMs()), validateOffer(reading.GetOffer())); err != nil {
				return err
			}
		}
		return cmp.Or(validateItem(event.History.GetItem()), require(len(event.History.GetReadings()) > 0, "a reading"))
	case *schemas.PriceEvent_Rematch:
		return require(event.Rematch.GetSubjectId() != 0 && event.Rematch.GetWatchId() != 0, "a subject and watch id")
	case *schemas.PriceEvent_Outage:
		return validateItem(event.Outage.GetItem())
	case *schemas.PriceEvent_Store:
		return require(event.Store.GetStore() != "", "a store")
	default:
		return errEmptyEvent
	}
}

func validateAlert(a *schemas.Alert) error {
	return cmp.Or(
		require(a.GetId() != 0 && a.GetUserId() != 0, "an alert and user id"),
		require(a.GetWatchId() != 0 || a.GetDetail() != "", "a watch id or, as a notice, a detail"),
	)
}

func validateDeliveryEvent(e *schemas.DeliveryEvent) error {
	return require(deliveryRoute(e) != "0", "a user id")
}

func validateItem(item *schemas.Item) error {
	return cmp.Or(
		require(item.GetId() != 0 && item.GetStore() != "", "an item id and a store"),
		validateFlight(item.GetFlight()),
		validateText(item.GetStore(), item.GetSku(), item.GetUrl(), item.GetTitle(), item.GetGtin(), item.GetImageUrl()),
	)
}

func validateFlight(flight *schemas.Flight) error {
	route := flight.GetRoute()
	return require(flight == nil || (route.GetId() != 0 && len(route.GetLegs()) > 0 && len(flight.GetDays()) == len(route.GetLegs())),
		"a route with an id, and a day for each of its legs")
}

func validateFare(flight *schemas.Flight, offer *schemas.Offer) error {
	if flight == nil {
		return require(offer.GetFare() == nil, "a flight, as its offer has a fare")
	}
	return require(offer.GetFare() != nil && offer.GetPrice().GetCurrency() == flight.GetCurrency(), "an offer with a fare, in the flight's currency")
}

func validateOffer(offer *schemas.Offer) error {
	for _, optional := range [...]*schemas.Money{offer.GetListPrice(), offer.GetCouponPrice()} {
		if optional != nil {
			if err := optional.Validate(); err != nil {
				return err
			}
		}
	}
	return cmp.Or(offer.GetPrice().Validate(), validateText(offer.GetSeller(), offer.GetFare().GetCarrier(), offer.GetFare().GetFareClass()))
}

func validateTime(atMs int64) error {
	return require(atMs > 0, "the time of the observation")
}

// validateArrival refuses a reading from the future where readings enter: as an observation, or as imported history.
// What the stages derive from them is not judged again, so their clocks do not matter.
func validateArrival(event proto.Message, arrived time.Time) error {
	var latestMs int64
	switch event := event.(type) {
	case *schemas.Observation:
		latestMs = event.GetObservedAtMs()
	case *schemas.PriceEvent:
		for _, reading := range event.GetHistory().GetReadings() {
			latestMs = max(latestMs, reading.GetObservedAtMs())
		}
	}
	if latest := time.UnixMilli(latestMs); latest.After(arrived.Add(maxClockSkew)) {
		return fmt.Errorf("observed at %s, which is in the future", latest.UTC().Format(time.RFC3339))
	}
	return nil
}

func validateText(texts ...string) error {
	size := 0
	for _, text := range texts {
		size += len(text)
	}
	if size > maxTextBytes {
		return fmt.Errorf("the event has %d bytes of text; the limit is %d", size, maxTextBytes)
	}
	return nil
}

func require(present bool, what string) error {
	if present {
		return nil
	}
	return errors.New("the event needs " + what)
}

package api

import (
	"cmp"
	"context"
	"time"

	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/schemas"
)

// AlertSettings is what a user may change of an alert. What is left out stays as it is.
type AlertSettings struct {
	TripDates
	MaxPrice    clearable[numeral] `json:"max_price,omitzero" doc:"In major units, for the whole party. Null means any drop."`
	Currency    clearable[string]  `json:"currency,omitzero" doc:"To search and match in. Null means the default."`
	BetterClass *bool              `json:"better_class,omitempty" doc:"Also tell of a better fare class at the same price."`
	Delivery
}

func (s *server) alertEdit(settings AlertSettings) edit[Alert] {
	return func(ctx context.Context, user *schemas.User, watch *schemas.Watch) (Alert, error) {
		if err := settings.applyTo(watch, user, s.fareCurrency); err != nil {
			return Alert{}, err
		}
		return s.alerts().showOne(ctx, watch)
	}
}

func (a AlertSettings) applyTo(watch *schemas.Watch, user *schemas.User, defaultCurrency string) error {
	today, err := todayOf(user)
	if err != nil {
		return err
	}
	if watch.Dates, err = a.ranges(watch, today); err != nil {
		return err
	}
	watch.ExpiresAtMs = fare.End(watch.GetDates()[0].GetLast()).UnixMilli()
	if a.BetterClass != nil {
		watch.BetterClass = *a.BetterClass
	}
	a.deliver(watch)
	return a.price(watch, defaultCurrency)
}

// todayOf is the date where a user is, so that an evening flight in the west is not in the past.
func todayOf(user *schemas.User) (fare.Day, error) {
	zone, err := time.LoadLocation(user.GetTimeZone())
	if err != nil {
		return 0, err
	}
	year, month, day := time.Now().In(zone).Date()
	return fare.DayOf(time.Date(year, month, day, 0, 0, 0, 0, time.UTC)), nil
}

// price keeps the target in the watch's currency.
func (a AlertSettings) price(watch *schemas.Watch, defaultCurrency string) (err error) {
	if a.Currency.given {
		if watch.Currency, err = parseCurrency("body.currency", cmp.Or(a.Currency.orZero(), defaultCurrency)); err != nil {
			return err
		}
	}
	if a.MaxPrice.given {
		watch.Target = nil
	}
	if price := a.MaxPrice.value; price != nil {
		if watch.Target, err = schemas.ParseTarget(string(*price), ""); err != nil {
			return invalid("body.max_price", "%v", err)
		}
	}
	if watch.GetTarget() != nil {
		watch.Target.Currency = watch.GetCurrency()
	}
	return nil
}

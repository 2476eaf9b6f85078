package api

import (
	"cmp"
	"context"
	"time"

	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/schemas"
)

// AlertSettings is what a user may change of an alert. A field that is left out keeps its value.
type AlertSettings struct {
	TripDates
	MaxPrice    clearable[numberText] `json:"max_price,omitzero" doc:"In major units, for the whole party. Null means any drop."`
	Currency    clearable[string]     `json:"currency,omitzero" doc:"To search and match in. Null means the default."`
	BetterClass *bool                 `json:"better_class,omitempty" doc:"Also tell of a better fare class at the same price."`
	CommonSettings
}

// alertEdit returns the edit that applies settings to an alert.
func (s *server) alertEdit(settings AlertSettings) editFunc[Alert] {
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
	dates, err := a.ranges(watch, today)
	if err != nil {
		return err
	}
	watch.Dates = dates
	lastDeparture := dates[0].GetLast()
	watch.ExpiresAtMs = fare.End(lastDeparture).UnixMilli()
	if a.BetterClass != nil {
		watch.BetterClass = *a.BetterClass
	}
	a.CommonSettings.applyTo(watch)
	return a.applyPrice(watch, defaultCurrency)
}

// todayOf returns the date in a user's time zone. By UTC's date, this evening's flight could already be in the past
// for a user west of Greenwich.
func todayOf(user *schemas.User) (fare.Day, error) {
	zone, err := time.LoadLocation(user.GetTimeZone())
	if err != nil {
		return 0, err
	}
	year, month, day := time.Now().In(zone).Date()
	return fare.DayOf(time.Date(year, month, day, 0, 0, 0, 0, time.UTC)), nil
}

// applyPrice sets a watch's currency and target, and keeps the target in the watch's currency.
func (a AlertSettings) applyPrice(watch *schemas.Watch, defaultCurrency string) error {
	if a.Currency.given {
		currency, err := parseCurrency("body.currency", cmp.Or(a.Currency.orZero(), defaultCurrency))
		if err != nil {
			return err
		}
		watch.Currency = currency
	}
	if a.MaxPrice.given {
		watch.Target = nil
	}
	if price := a.MaxPrice.value; price != nil {
		target, err := schemas.ParseTarget(string(*price), "")
		if err != nil {
			return invalid("body.max_price", "%v", err)
		}
		watch.Target = target
	}
	if watch.GetTarget() != nil {
		watch.Target.Currency = watch.GetCurrency()
	}
	return nil
}

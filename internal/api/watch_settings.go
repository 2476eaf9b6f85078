package api

import (
	"context"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/view/catalog"
	"github.com/pricetide/pricetide/internal/view/latest"
	"github.com/pricetide/pricetide/schemas"
)

// lastYear is the last that RFC 3339 can spell.
const lastYear = 9999

// WatchSettings is what a user may change of a watch. What is left out stays as it is.
type WatchSettings struct {
	TargetPrice clearable[numeral]   `json:"target_price,omitzero" doc:"In major units. Null means any drop."`
	Currency    clearable[string]    `json:"currency,omitzero" doc:"Of the target. Null means the item's own."`
	BackInStock *bool                `json:"back_in_stock,omitempty" doc:"Also tell when the item can be bought again."`
	ExpiresAt   clearable[time.Time] `json:"expires_at,omitzero" doc:"Null means never."`
	Delivery
}

// Delivery is the settings that products and routes share.
type Delivery struct {
	NotificationChannels clearable[[]named[schemas.ChannelKind]] `json:"notification_channels,omitzero" doc:"Empty means all that the user has."`
	Paused               *bool                                   `json:"paused,omitempty"`
}

func (d Delivery) deliver(watch *schemas.Watch) {
	if d.NotificationChannels.given {
		watch.Channels = convert(d.NotificationChannels.orZero(), named[schemas.ChannelKind].value)
		slices.Sort(watch.Channels)
		watch.Channels = slices.Compact(watch.Channels)
	}
	if d.Paused != nil {
		watch.Paused = *d.Paused
	}
}

func (s *server) watchEdit(settings WatchSettings) edit[Watch] {
	return func(ctx context.Context, _ *schemas.User, watch *schemas.Watch) (Watch, error) {
		now, itemID := time.Now(), catalog.SubjectOf(watch)
		if err := settings.applyTo(watch, now); err != nil {
			return Watch{}, err
		}
		known, err := s.latest.Items(ctx, []uint64{itemID})
		if settings.TargetPrice.value != nil {
			pinCurrency(watch.GetTarget(), known[itemID])
		}
		return watchOf(watch, known[itemID], now), redisServer.failed(err)
	}
}

// pinCurrency reads a new target that names no currency in the one that its item shows now.
func pinCurrency(target *schemas.Target, item latest.Item) {
	shown := item.Offer.GetPrice().GetCurrency()
	if target != nil && target.GetCurrency() == "" && item.OwnCurrency != "" && shown != item.OwnCurrency {
		target.Currency = shown
	}
}

func (w WatchSettings) applyTo(watch *schemas.Watch, now time.Time) (err error) {
	if watch.Target, err = w.target(watch.GetTarget()); err != nil {
		return err
	}
	if w.ExpiresAt.given {
		if watch.ExpiresAtMs, err = expiryMs(w.ExpiresAt.value, now); err != nil {
			return err
		}
	}
	if w.BackInStock != nil {
		watch.BackInStock = *w.BackInStock
	}
	w.deliver(watch)
	return nil
}

// target changes the amount and the currency each on its own.
func (w WatchSettings) target(old *schemas.Target) (*schemas.Target, error) {
	target := old
	if w.TargetPrice.given {
		target = nil
	}
	if price := w.TargetPrice.value; price != nil {
		var err error
		if target, err = schemas.ParseTarget(string(*price), old.GetCurrency()); err != nil {
			return nil, invalid("body.target_price", "%v", err)
		}
	}
	switch {
	case target == nil && w.Currency.orZero() != "":
		return nil, invalid("body.currency", "it is the currency of the target: give a target_price too, or leave it out")
	case target == nil || !w.Currency.given:
		return target, nil
	}
	target, err := schemas.ParseTarget(target.Decimal(), w.Currency.orZero())
	if err != nil {
		return nil, invalid("body.currency", "%v", err)
	}
	return target, nil
}

func expiryMs(at *time.Time, now time.Time) (int64, error) {
	switch {
	case at == nil:
		return 0, nil
	case !at.After(now):
		return 0, invalid("body.expires_at", "it has passed: give a time in the future, or null for never")
	case at.UTC().Year() > lastYear:
		return 0, invalid("body.expires_at", "it is after the year %d: give null for never", lastYear)
	}
	return at.UnixMilli(), nil
}

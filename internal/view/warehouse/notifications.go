package warehouse

import (
	"context"
	"strings"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"github.com/pricetide/pricetide/internal/base/enum"
	"github.com/pricetide/pricetide/internal/flights/fare"
	"github.com/pricetide/pricetide/schemas"
)

// NotificationQuery picks a page of one user's notifications.
type NotificationQuery struct {
	UserID uint64
	// WatchID keeps only that watch's, unless it is zero.
	WatchID uint64
	// Status keeps only those that have it now, unless it is zero.
	Status schemas.Disposition
	// After is the last notification of the page before, or zero for the first page.
	After NotificationCursor
	// Limit is the size of the page, unless it is zero.
	Limit int
}

// NotificationCursor is a place in a user's notifications: the fields of the same names of an alert.
type NotificationCursor struct {
	DecidedAtMs int64
	ID          uint64
}

// Notifications gives the outcome that holds for each of a user's alerts, the
// latest decision first. Of an alert's item it has id, store, sku, title, link and flight.
// Of a fare it has carrier and class. A notice has no offer.
func (db *DB) Notifications(ctx context.Context, query NotificationQuery) ([]*schemas.Outcome, error) {
	return collect(ctx, db, scanOutcome, `
		SELECT notification_id, watch_id, user_id, kind, item_id, store, sku, title, url,
			price, currency, stock, seller, previous_price, target_price, target_currency,
			rule, detail, observed_at, decided_at, status, reason, updated_at,
			route, cabin, passengers, CAST(dates AS Array(Int32)), carrier, fare_class, may_be_error
		FROM internal_notifications FINAL
		WHERE user_id = $1 AND ($2 = 0 OR watch_id = $2) AND ($6 = '' OR status = $6)
			AND ($4 = 0 OR (toUnixTimestamp64Milli(decided_at), notification_id) < ($3, $4))
		ORDER BY decided_at DESC, notification_id DESC LIMIT $5`,
		query.UserID, query.WatchID, query.After.DecidedAtMs, query.After.ID, limitOrAll(query.Limit), enum.Name(query.Status))
}

// routeOf reads a route as it is stored, with its legs as "LIS-FCO FCO-LIS".
func routeOf(name, cabinName string, passengers uint8) *schemas.Route {
	var legs []*schemas.Leg
	for leg := range strings.FieldsSeq(name) {
		origin, destination, _ := strings.Cut(leg, "-")
		legs = append(legs, &schemas.Leg{Origin: origin, Destination: destination})
	}
	cabin, _ := enum.Parse[schemas.Cabin](cabinName)
	return fare.NewRoute(legs, cabin, int32(passengers))
}

func scanOutcome(row driver.Rows) (*schemas.Outcome, error) {
	var (
		item, offer, target              = &schemas.Item{}, &schemas.Offer{}, &schemas.Target{}
		alert                            = &schemas.Alert{Item: item}
		outcome                          = &schemas.Outcome{Alert: alert}
		kind, code, status               string
		route, cabin                     string
		passengers                       uint8
		days                             []int32
		terms                            = &schemas.Fare{}
		price, previous                  int64
		stock                            uint8
		observedAt, decidedAt, updatedAt time.Time
	)
	err := row.Scan(&alert.Id, &alert.WatchId, &alert.UserId, &kind, &item.Id, &item.Store, &item.Sku, &item.Title, &item.Url,
		&price, &code, &stock, &offer.Seller, &previous, &target.TenThousandths, &target.Currency,
		&alert.Reason, &alert.Detail, &observedAt, &decidedAt, &status, &outcome.Reason, &updatedAt,
		&route, &cabin, &passengers, &days, &terms.Carrier, &terms.FareClass, &alert.MayBeError)

	if route != "" {
		item.Flight, offer.Fare = &schemas.Flight{Route: routeOf(route, cabin, passengers), Days: days, Currency: code}, terms
	}

	if price != 0 {
		alert.Offer, offer.Price, offer.Stock = offer, money(price, code), schemas.Stock(stock)
	}
	alert.PreviousPrice = money(previous, code)
	if target.GetTenThousandths() != 0 {
		alert.Target = target
	}
	// A name from a newer version reads as unspecified, as it would on a topic.
	alert.Kind, _ = enum.Parse[schemas.AlertKind](kind)
	outcome.Disposition, _ = enum.Parse[schemas.Disposition](status)
	alert.ObservedAtMs, alert.DecidedAtMs, outcome.AtMs = observedAt.UnixMilli(), decidedAt.UnixMilli(), updatedAt.UnixMilli()
	return outcome, err
}

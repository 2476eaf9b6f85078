package warehouse

import (
	"context"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"github.com/pricetide/pricetide/schemas"
)

// Event is something that happened to an item or a store.
type Event struct {
	// End equals Start, except for a pause.
	Start, End    time.Time
	Store, Reason string
	// Subject is the item's title, or a pause's evidence.
	Subject string
	// Price is nil for a pause.
	Price *schemas.Money
}

// AlertEvents gives the prices that alerts were sent for, newest first.
// Each comes once, however many users were notified.
func (db *DB) AlertEvents(ctx context.Context, scope Scope, limit int) ([]Event, error) {
	return collect(ctx, db, scanEvent, `
		SELECT observed_at, observed_at, store, min(rule), max(title), price, currency
		FROM internal_notifications FINAL
		WHERE status = 'sent' AND price > 0 AND `+during("observed_at")+` AND `+inStores+` AND `+inItems+`
		GROUP BY item_id, observed_at, store, price, currency ORDER BY observed_at DESC LIMIT $5`,
		scope.args(limitOrAll(limit))...)
}

// GlitchEvents gives the readings that were judged glitches, newest first.
func (db *DB) GlitchEvents(ctx context.Context, scope Scope, limit int) ([]Event, error) {
	return collect(ctx, db, scanEvent, `
		SELECT observed_at, observed_at, store, reason, title, toInt64(price * 10000), currency FROM verdicts
		WHERE verdict = 'glitch' AND `+during("observed_at")+` AND `+inStores+` AND `+inItems+`
		ORDER BY observed_at DESC LIMIT $5`,
		scope.args(limitOrAll(limit))...)
}

// PauseEvents gives the pauses that overlap the scope, newest first.
// A pause still in force ends with the scope.
func (db *DB) PauseEvents(ctx context.Context, scope Scope, limit int) ([]Event, error) {
	return collect(ctx, db, scanEvent, `
		WITH fromUnixTimestamp64Milli(toInt64($2), 'UTC') AS scope_end
		SELECT occurred_at, ifNull(resumed_at, scope_end) AS ended_at, store, reason, evidence, toInt64(0), ''
		FROM (
			SELECT store, occurred_at, action, reason, evidence,
				min(if(action = 'resume', occurred_at, NULL))
					OVER (PARTITION BY store ORDER BY occurred_at ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)
					AS resumed_at
			FROM internal_store_events FINAL
			WHERE `+inStores+` AND (empty($4) OR store IN (SELECT store FROM internal_items WHERE item_id IN $4))
		)
		WHERE action = 'pause' AND occurred_at < scope_end AND toUnixTimestamp64Milli(ended_at) >= $1
		ORDER BY occurred_at DESC LIMIT $5`,
		scope.args(limitOrAll(limit))...)
}

func scanEvent(row driver.Rows) (Event, error) {
	var (
		event Event
		price int64
		code  string
	)
	err := row.Scan(&event.Start, &event.End, &event.Store, &event.Reason, &event.Subject, &price, &code)
	event.Price = money(price, code)
	return event, err
}

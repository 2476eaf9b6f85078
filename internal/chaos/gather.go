package chaos

import (
	"context"
	"database/sql"
	"errors"
	"net/http"
	"slices"
)

const (
	changesQuery = `SELECT sku, toInt64(price * 100) FROM price_changes ORDER BY observed_at`
	// A run may cross midnight, so its days are joined into one.
	rollupsQuery = `SELECT sku, toInt64(argMin(open, day) * 100), toInt64(min(low) * 100), toInt64(max(high) * 100), toInt64(argMax(close, day) * 100)
		FROM daily_prices GROUP BY sku`
	sentQuery = `SELECT toString(notification_id) FROM notifications WHERE status = 'sent'`
)

// gather looks only where users and analysts can: at the webhooks, the API and the public views.
func (w *world) gather(ctx context.Context, db *sql.DB) (evidence, error) {
	got := evidence{changes: map[string][]cents{}, rollups: map[string]rollup{}}
	w.mu.Lock()
	got.receipts = slices.Clone(w.receipts)
	w.mu.Unlock()
	for _, u := range w.users {
		var list struct {
			Watches []struct {
				ID string `json:"watch_id"`
			} `json:"watches"`
		}
		if err := u.call(ctx, http.MethodGet, "/v1/watches?limit=1000", nil, &list); err != nil {
			return got, err
		}
		for _, watch := range list.Watches {
			got.watches = append(got.watches, watch.ID)
		}
	}
	var (
		sku, id string
		price   cents
		r       rollup
	)
	err := errors.Join(
		eachRow(ctx, db, changesQuery, func() { got.changes[sku] = append(got.changes[sku], price) }, &sku, &price),
		eachRow(ctx, db, rollupsQuery, func() { got.rollups[sku] = r }, &sku, &r.open, &r.low, &r.high, &r.close),
		eachRow(ctx, db, sentQuery, func() { got.sent = append(got.sent, id) }, &id),
	)
	return got, err
}

func eachRow(ctx context.Context, db *sql.DB, query string, use func(), into ...any) error {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		use()
	}
	return rows.Err()
}

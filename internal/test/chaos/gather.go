package chaos

import (
	"context"
	"database/sql"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/pricetide/pricetide/internal/base/retry"
)

// unknownPollInterval is how often ClickHouse is asked which emails will never come.
const unknownPollInterval = 3 * time.Second

const queryTimeout = 30 * time.Second

const (
	changesQuery = `
		SELECT name, toInt64(price * 100) FROM (
			SELECT toString(sku) AS name, price, observed_at FROM price_changes UNION ALL
			SELECT toString(destination), price, observed_at FROM fare_changes
		) ORDER BY observed_at`
	// A run may cross midnight, so its days are joined into one.
	rollupsQuery = `
		SELECT name, toInt64(argMin(open, day) * 100), toInt64(min(low) * 100), toInt64(max(high) * 100),
			toInt64(argMax(close, day) * 100)
		FROM (
			SELECT toString(sku) AS name, day, open, low, high, close FROM daily_prices UNION ALL
			SELECT toString(destination), day, open, low, high, close FROM daily_fares
		) GROUP BY name`
	statusQuery = `
		SELECT toString(assumeNotNull(watch_id)), toInt64(assumeNotNull(price) * 100) FROM notifications
		WHERE status = ? AND price IS NOT NULL`
)

// gather looks only where users and analysts can: at the receivers, the API and the public views.
func (j *judge) gather(ctx context.Context, want truth) (evidence, error) {
	var got evidence
	j.world.mu.Lock()
	got.receipts = slices.Clone(j.world.receipts)
	j.world.mu.Unlock()

	var errs [6]error
	got.watches, errs[0] = j.listWatches(ctx)
	got.works, errs[1] = j.tryTokens(ctx, slices.Concat(want.accounts, want.revoked))
	got.changes, errs[2] = j.readChanges(ctx)
	got.rollups, errs[3] = j.readRollups(ctx)
	got.sent, errs[4] = j.dropsWithStatus(ctx, want, "sent")
	got.unknown, errs[5] = j.dropsWithStatus(ctx, want, "unknown")
	return got, errors.Join(errs[:]...)
}

func (j *judge) listWatches(ctx context.Context) (map[string]bool, error) {
	ids := map[string]bool{}
	for _, u := range j.world.users {
		var list struct {
			Watches []struct {
				ID string `json:"watch_id"`
			} `json:"watches"`
			Alerts []struct {
				ID string `json:"alert_id"`
			} `json:"alerts"`
		}
		for _, path := range []string{"/v1/watches?limit=1000", "/v1/alerts?limit=1000"} {
			if err := u.call(ctx, http.MethodGet, path, nil, &list); err != nil {
				return nil, err
			}
		}
		for _, watch := range list.Watches {
			ids[watch.ID] = true
		}
		for _, alert := range list.Alerts {
			ids[alert.ID] = true
		}
	}
	return ids, nil
}

func (j *judge) tryTokens(ctx context.Context, tokens []string) (map[string]bool, error) {
	works := map[string]bool{}
	for _, token := range tokens {
		err := user{token: token, apis: j.world.admin().apis}.call(ctx, http.MethodGet, "/v1/me", nil, nil)
		if err != nil && !hasStatus(err, http.StatusUnauthorized) {
			return nil, err
		}
		works[token] = err == nil
	}
	return works, nil
}

func (j *judge) readChanges(ctx context.Context) (map[string][]cents, error) {
	changes := map[string][]cents{}
	err := j.eachRow(ctx, func(rows *sql.Rows) error {
		var (
			name  string
			price cents
		)
		err := rows.Scan(&name, &price)
		changes[name] = append(changes[name], price)
		return err
	}, changesQuery)
	return changes, err
}

func (j *judge) readRollups(ctx context.Context) (map[string]rollup, error) {
	rollups := map[string]rollup{}
	err := j.eachRow(ctx, func(rows *sql.Rows) error {
		var (
			name string
			r    rollup
		)
		err := rows.Scan(&name, &r.open, &r.low, &r.high, &r.close)
		rollups[name] = r
		return err
	}, rollupsQuery)
	return rollups, err
}

// dropsWithStatus gives the drops of acknowledged watches whose notifications have the given status.
func (j *judge) dropsWithStatus(ctx context.Context, want truth, status string) (map[drop]bool, error) {
	watches := map[string]watch{}
	for w, id := range want.watches {
		watches[id] = w
	}
	drops := map[drop]bool{}
	err := j.eachRow(ctx, func(rows *sql.Rows) error {
		var (
			id    string
			price cents
		)
		err := rows.Scan(&id, &price)
		if w, acknowledged := watches[id]; acknowledged {
			drops[drop{w.owner, price}] = true
		}
		return err
	}, statusQuery, status)
	return drops, err
}

// trackUnknownEmails releases the items that wait for an email with the status unknown, which may never come.
// It runs until ctx ends.
func (j *judge) trackUnknownEmails(ctx context.Context) error {
	for retry.Sleep(ctx, unknownPollInterval) == nil {
		unknown, _ := j.dropsWithStatus(ctx, j.world.truthSnapshot(), "unknown") // ClickHouse is often down.
		j.world.mu.Lock()
		for d := range unknown {
			j.world.resolved[d] = true
		}
		j.world.mu.Unlock()
	}
	return nil
}

func (j *judge) eachRow(ctx context.Context, scan func(*sql.Rows) error, query string, args ...any) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	rows, err := j.db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

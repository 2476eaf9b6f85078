package warehouse

import (
	"context"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"github.com/pricetide/pricetide/schemas"
)

// recentSpan is how far back internal_recent_readings is relied on. The table keeps a day more, for clock skew.
const recentSpan = 8 * 24 * time.Hour

// Drop is a change to a lower price that could be paid.
type Drop struct {
	Item                 Item
	ObservedAt           time.Time
	Price, PreviousPrice *schemas.Money
}

// BiggestDrops gives each product's largest drop within the scope, the largest share of the price first.
// A scope within the last week reads only its own days. An older one reads the months that it touches.
func (db *DB) BiggestDrops(ctx context.Context, scope Scope, limit int) ([]Drop, error) {
	table := "internal_readings"
	if time.Since(scope.From) < recentSpan {
		table = "internal_recent_readings"
	}
	drops, err := collect(ctx, db, scanDrop, `
		SELECT item_id, observed_at, price, previous_price, currency FROM `+table+` FINAL
		PREWHERE `+during("observed_at")+`
			AND item_id IN (SELECT item_id FROM internal_items WHERE selector = '' AND route_id = 0 AND `+inStores+`)
		WHERE is_change AND price < previous_price AND `+notSoldOut+`
		ORDER BY price / previous_price, item_id, observed_at DESC LIMIT 1 BY item_id LIMIT $5
		SETTINGS do_not_merge_across_partitions_select_final = 1`,
		scope.args(limitOrAll(limit))...)
	if len(drops) == 0 {
		return nil, err
	}
	ids := make([]uint64, len(drops))
	for i, drop := range drops {
		ids[i] = drop.Item.ID
	}
	items, err := db.Items(ctx, ids)
	for i, id := range ids {
		drops[i].Item = items[id]
	}
	return drops, err
}

func scanDrop(row driver.Rows) (Drop, error) {
	var (
		drop            Drop
		price, previous int64
		code            string
	)
	err := row.Scan(&drop.Item.ID, &drop.ObservedAt, &price, &previous, &code)
	drop.Price, drop.PreviousPrice = money(price, code), money(previous, code)
	return drop, err
}

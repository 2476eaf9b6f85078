package warehouse

import (
	"context"
	"strings"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"github.com/pricetide/pricetide/schemas"
)

// Item is what an item is called, and where its history ends.
type Item struct {
	ID                     uint64
	Store, SKU, Title, URL string
	// SeenAt is the time of the newest accepted reading.
	SeenAt time.Time
}

// Items read with a user's own selector are that user's, and are left out here as in the views.
const selectItems = `SELECT item_id, store, sku, title, url, seen_at_ms FROM internal_items FINAL WHERE selector = '' AND `

// Items gives those of the items that have a history, by id.
func (db *DB) Items(ctx context.Context, ids []uint64) (map[uint64]Item, error) {
	found, err := collect(ctx, db, scanItem, selectItems+`item_id IN $1`, ids)
	items := make(map[uint64]Item, len(found))
	for _, item := range found {
		items[item.ID] = item
	}
	return items, err
}

// SearchItems gives the products whose labels hold every word of search, in any case,
// by title. No stores stands for all.
func (db *DB) SearchItems(ctx context.Context, stores []string, search string, limit int) ([]Item, error) {
	return collect(ctx, db, scanItem, selectItems+`route_id = 0 AND price > 0 AND (empty($1) OR store IN $1)
		AND arrayAll(word -> positionCaseInsensitiveUTF8(concatWithSeparator(' ', title, sku, gtin, url, toString(item_id)), word) > 0, CAST($2 AS Array(String)))
		ORDER BY title = '', title, item_id LIMIT $3`,
		stores, strings.Fields(search), limitOrAll(limit))
}

// Stores gives the names of the stores that have an item or a check, in order.
func (db *DB) Stores(ctx context.Context) ([]string, error) {
	return collect(ctx, db, scanName, `
		SELECT store FROM (SELECT DISTINCT store FROM internal_items UNION DISTINCT SELECT DISTINCT store FROM internal_checks)
		WHERE store != '' ORDER BY store`)
}

// RouteNames gives, in order, the names of the routes that have fares and hold the search, in any case.
func (db *DB) RouteNames(ctx context.Context, search string, limit int) ([]string, error) {
	return collect(ctx, db, scanName, `SELECT DISTINCT route FROM internal_fares WHERE position(route, $1) > 0 ORDER BY route LIMIT $2`,
		strings.ToUpper(strings.TrimSpace(search)), limitOrAll(limit))
}

// Routes gives the routes of a name, as "LIS-FCO FCO-LIS", that have fares, by cabin and number of passengers.
func (db *DB) Routes(ctx context.Context, name string) ([]*schemas.Route, error) {
	scan := func(row driver.Rows) (*schemas.Route, error) {
		var legs, cabin string
		var passengers uint8
		err := row.Scan(&legs, &cabin, &passengers)
		return routeOf(legs, cabin, passengers), err
	}
	return collect(ctx, db, scan, `SELECT DISTINCT route, cabin, passengers FROM internal_fares WHERE route = $1 ORDER BY ALL`, name)
}

// ChangeBefore gives an item's last change before a time, or nil: the offer that a chart from then on begins with.
func (db *DB) ChangeBefore(ctx context.Context, itemID uint64, at time.Time) (*Change, error) {
	changes, err := collect(ctx, db, scanChange, `
		SELECT observed_at, price, currency, stock, seller, list_price, coupon_price, previous_price, source
		FROM internal_readings FINAL
		WHERE item_id = ? AND is_change AND observed_at < fromUnixTimestamp64Milli(toInt64(?))
		ORDER BY observed_at DESC LIMIT 1`,
		itemID, at.UnixMilli())
	if len(changes) == 0 {
		return nil, err
	}
	return &changes[0], nil
}

func scanItem(row driver.Rows) (Item, error) {
	var item Item
	var seenAtMs int64
	err := row.Scan(&item.ID, &item.Store, &item.SKU, &item.Title, &item.URL, &seenAtMs)
	item.SeenAt = time.UnixMilli(seenAtMs).UTC()
	return item, err
}

func scanName(row driver.Rows) (name string, err error) {
	err = row.Scan(&name)
	return name, err
}

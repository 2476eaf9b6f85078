package restore

import (
	"context"
	"fmt"

	chgo "github.com/ClickHouse/clickhouse-go/v2"

	"github.com/pricetide/pricetide/schemas"
)

// eachLatest gives every product's newest price in ClickHouse, as a history of one reading.
func eachLatest(ctx context.Context, server *chgo.Options, visit func(*schemas.History)) error {
	conn, err := chgo.Open(server)
	if err != nil {
		return err
	}
	defer conn.Close()
	rows, err := conn.Query(ctx, `
		SELECT item_id, store, sku, title, url, toString(price), currency, in_stock, seller, toUnixTimestamp64Milli(changed_at) FROM current_prices`)
	if err != nil {
		return fmt.Errorf("read the latest prices from ClickHouse: %w", err)
	}
	defer rows.Close()
	for rows.Next() {
		var (
			item            schemas.Item
			reading         = schemas.Reading{Offer: &schemas.Offer{}}
			price, currency string
			inStock         *bool
		)
		err := rows.Scan(&item.Id, &item.Store, &item.Sku, &item.Title, &item.Url, &price, &currency, &inStock, &reading.Offer.Seller, &reading.ObservedAtMs)
		if err != nil {
			return err
		}
		if reading.Offer.Price, err = schemas.ParseMoney(price, currency); err != nil {
			return err
		}
		if inStock != nil {
			reading.Offer.Stock = map[bool]schemas.Stock{true: schemas.Stock_STOCK_IN, false: schemas.Stock_STOCK_OUT}[*inStock]
		}
		visit(&schemas.History{Item: &item, Readings: []*schemas.Reading{&reading}})
	}
	return rows.Err()
}

package restore

import (
	"context"
	"fmt"

	chgo "github.com/ClickHouse/clickhouse-go/v2"

	"github.com/pricetide/pricetide/schemas"
)

const latestPricesQuery = `
	SELECT item_id, store, sku, title, url, toString(price), currency, in_stock, seller,
		toUnixTimestamp64Milli(changed_at)
	FROM current_prices`

// eachLatestPrice calls visit with every product's newest price in ClickHouse, as a history of one reading.
func eachLatestPrice(ctx context.Context, server *chgo.Options, visit func(*schemas.History)) error {
	conn, err := chgo.Open(server)
	if err != nil {
		return err
	}
	defer conn.Close()
	rows, err := conn.Query(ctx, latestPricesQuery)
	if err != nil {
		return fmt.Errorf("read the latest prices from ClickHouse: %w", err)
	}
	defer rows.Close()
	for rows.Next() {
		var (
			item            schemas.Item
			offer           schemas.Offer
			price, currency string
			inStock         *bool
			changedAtMs     int64
		)
		err := rows.Scan(
			&item.Id, &item.Store, &item.Sku, &item.Title, &item.Url, &price, &currency, &inStock, &offer.Seller,
			&changedAtMs,
		)
		if err != nil {
			return err
		}
		offer.Stock = stockOf(inStock)
		offer.Price, err = schemas.ParseMoney(price, currency)
		if err != nil {
			return err
		}
		visit(&schemas.History{Item: &item, Readings: []*schemas.Reading{{ObservedAtMs: changedAtMs, Offer: &offer}}})
	}
	return rows.Err()
}

func stockOf(inStock *bool) schemas.Stock {
	switch {
	case inStock == nil:
		return schemas.Stock_STOCK_UNSPECIFIED
	case *inStock:
		return schemas.Stock_STOCK_IN
	default:
		return schemas.Stock_STOCK_OUT
	}
}

-- +goose NO TRANSACTION
-- +goose Up
CREATE VIEW IF NOT EXISTS prices_at AS (
    SELECT
        store, sku, title,
        last.1 AS price, last.2 AS currency, last.3 AS in_stock, last.4 AS seller,
        changed_at, url, item_id
    FROM (
        SELECT
            item_id, store, sku, title, url,
            argMax(tuple(price, currency, in_stock, seller), observed_at) AS last,
            max(observed_at) AS changed_at
        FROM price_changes
        WHERE observed_at <= {time:DateTime64(3, 'UTC')}
        GROUP BY item_id, store, sku, title, url
    )
) COMMENT 'A row for each item, with its last accepted change at or before a time: SELECT * FROM prices_at(time = now()).';

CREATE VIEW IF NOT EXISTS fares_at AS (
    SELECT
        route, dates, cabin, passengers,
        last.1 AS price, last.2 AS currency, last.3 AS carrier, last.4 AS seats_left,
        changed_at, route_id, item_id
    FROM (
        SELECT
            item_id, route_id, route, dates, cabin, passengers,
            argMax(tuple(price, currency, carrier, seats_left), observed_at) AS last,
            max(observed_at) AS changed_at
        FROM fare_changes
        WHERE observed_at <= {time:DateTime64(3, 'UTC')}
        GROUP BY item_id, route_id, route, dates, cabin, passengers
    )
) COMMENT 'A row for each fare, with its last accepted change at or before a time: SELECT * FROM fares_at(time = now()).';

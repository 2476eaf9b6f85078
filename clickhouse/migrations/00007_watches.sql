-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS internal_watches (
    item_id       UInt64 COMMENT 'For a flight watch, the id of its route.' CODEC(ZSTD),
    watch_id      UInt64,
    store         LowCardinality(String),
    url           String CODEC(ZSTD),
    route         String CODEC(ZSTD),
    cabin         LowCardinality(String),
    passengers    UInt8 CODEC(ZSTD),
    has_target    Bool CODEC(ZSTD),
    paused        Bool CODEC(ZSTD),
    deleted       Bool CODEC(ZSTD),
    expires_at_ms Int64 CODEC(ZSTD),
    version       UInt64 CODEC(T64, ZSTD)
) ENGINE = ReplacingMergeTree(version)
ORDER BY (item_id, watch_id)
COMMENT 'Internal. Watches, without their owners. Query watch_demand instead.';

CREATE VIEW IF NOT EXISTS watch_demand AS (
    SELECT
        w.store AS store,
        i.sku AS sku,
        i.title AS title,
        w.route AS route,
        w.cabin AS cabin,
        nullIf(w.passengers, 0) AS passengers,
        w.active AS watches,
        w.active_with_target AS with_target,
        w.on_hold AS paused,
        w.url AS url,
        if(w.route = '', w.id, NULL) AS item_id,
        if(w.route = '', NULL, w.id) AS route_id
    FROM (
        SELECT
            item_id AS id, any(store) AS store, any(url) AS url,
            any(route) AS route, any(cabin) AS cabin, any(passengers) AS passengers,
            countIf(NOT paused) AS active, countIf(has_target AND NOT paused) AS active_with_target, countIf(paused) AS on_hold
        FROM internal_watches FINAL
        WHERE NOT deleted AND (expires_at_ms = 0 OR expires_at_ms > toUnixTimestamp64Milli(now64()))
        GROUP BY item_id
    ) AS w
    LEFT JOIN internal_items AS i FINAL ON i.item_id = w.id
) COMMENT 'A row for each item and route that is watched now, with how many watches it has.';

-- A fare is an item, so its readings and days are in the tables of all items.

-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS internal_fares (
    route_id       UInt64 CODEC(ZSTD),
    item_id        UInt64,
    currency       LowCardinality(String),
    route          String COMMENT 'As LIS-FCO FCO-LIS.' CODEC(ZSTD),
    cabin          LowCardinality(String),
    passengers     UInt8 CODEC(ZSTD),
    dates          Array(Date) CODEC(ZSTD),
    is_return      Bool MATERIALIZED route = concat(left(route, 7), ' ', substring(route, 5, 3), '-', left(route, 3)),
    origin         String MATERIALIZED left(route, 3) CODEC(ZSTD),
    destination    String MATERIALIZED if(is_return, substring(route, 5, 3), right(route, 3)) CODEC(ZSTD),
    departure_date Date MATERIALIZED dates[1] CODEC(ZSTD),
    return_date    Nullable(Date) MATERIALIZED if(is_return, dates[2], NULL) CODEC(ZSTD)
) ENGINE = ReplacingMergeTree
ORDER BY (route_id, item_id)
SETTINGS index_granularity = 1024
COMMENT 'Internal. The flight that each fare is for. Query current_fares instead.';

CREATE VIEW IF NOT EXISTS fare_changes AS (
    SELECT
        f.origin AS origin,
        f.destination AS destination,
        f.departure_date AS departure_date,
        f.return_date AS return_date,
        f.cabin AS cabin,
        f.passengers AS passengers,
        r.observed_at AS observed_at,
        reinterpret(r.price, 'Decimal(18, 4)') AS price,
        r.currency AS currency,
        nullIf(reinterpret(r.median_price, 'Decimal(18, 4)'), 0) AS median_price,
        r.carrier AS carrier,
        r.fare_class AS fare_class,
        if(r.stock = 2, 0, nullIf(r.seats_left, 0)) AS seats_left,
        r.provider AS provider,
        r.stale AS stale,
        CAST(
            arrayMap(
                o -> (reinterpret(o.1, 'Decimal(18, 4)'), o.2, o.3, o.4, o.5, o.6),
                JSONExtract(r.options, 'Array(Tuple(price Int64, carrier String, fare_class String, stops Int32, duration_minutes Int32, departs_at String))')
            ) AS Array(Tuple(price Decimal(18, 4), carrier String, fare_class String, stops Int32, duration_minutes Int32, departs_at String))
        ) AS options,
        nullIf(reinterpret(r.previous_price, 'Decimal(18, 4)'), 0) AS previous_price,
        transform(r.source, [2, 3, 5, 6], ['push', 'import', 'search', 'cached_search'], '') AS source,
        f.route AS route,
        f.dates AS dates,
        f.route_id AS route_id,
        f.item_id AS item_id
    FROM internal_readings AS r FINAL
    JOIN internal_fares AS f FINAL ON f.item_id = r.item_id
    WHERE r.is_change
) COMMENT 'A row for each accepted change of a fare, first sightings included.';

CREATE VIEW IF NOT EXISTS daily_fares AS (
    SELECT
        f.origin AS origin,
        f.destination AS destination,
        f.departure_date AS departure_date,
        f.return_date AS return_date,
        f.cabin AS cabin,
        f.passengers AS passengers,
        d.day AS day,
        reinterpret(d.open, 'Decimal(18, 4)') AS open,
        reinterpret(d.low, 'Decimal(18, 4)') AS low,
        reinterpret(d.high, 'Decimal(18, 4)') AS high,
        reinterpret(d.close, 'Decimal(18, 4)') AS close,
        d.currency AS currency,
        f.route AS route,
        f.dates AS dates,
        f.route_id AS route_id,
        f.item_id AS item_id
    FROM internal_days AS d FINAL
    JOIN internal_fares AS f FINAL ON f.item_id = d.item_id
    WHERE d.close > 0
) COMMENT 'A row for each fare and UTC day with a known price that could be paid, quiet days included.';

CREATE VIEW IF NOT EXISTS current_fares AS (
    SELECT
        f.origin AS origin,
        f.destination AS destination,
        f.departure_date AS departure_date,
        f.return_date AS return_date,
        f.cabin AS cabin,
        f.passengers AS passengers,
        reinterpret(r.price, 'Decimal(18, 4)') AS price,
        r.currency AS currency,
        nullIf(reinterpret(r.median_price, 'Decimal(18, 4)'), 0) AS median_price,
        r.carrier AS carrier,
        r.fare_class AS fare_class,
        if(r.stock = 2, 0, nullIf(r.seats_left, 0)) AS seats_left,
        r.provider AS provider,
        r.stale AS stale,
        CAST(
            arrayMap(
                o -> (reinterpret(o.1, 'Decimal(18, 4)'), o.2, o.3, o.4, o.5, o.6),
                JSONExtract(r.options, 'Array(Tuple(price Int64, carrier String, fare_class String, stops Int32, duration_minutes Int32, departs_at String))')
            ) AS Array(Tuple(price Decimal(18, 4), carrier String, fare_class String, stops Int32, duration_minutes Int32, departs_at String))
        ) AS options,
        fromUnixTimestamp64Milli(r.changed_at_ms, 'UTC') AS changed_at,
        fromUnixTimestamp64Milli(r.seen_at_ms, 'UTC') AS seen_at,
        f.route AS route,
        f.dates AS dates,
        f.route_id AS route_id,
        f.item_id AS item_id
    FROM internal_items AS r FINAL
    JOIN internal_fares AS f FINAL ON f.item_id = r.item_id
    WHERE r.price > 0
) COMMENT 'A row for each fare, with its newest accepted offer. Flights that have departed stay.';

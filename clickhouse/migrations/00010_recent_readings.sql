-- internal_readings is ordered by item, so one day of all items is spread over a whole month of it.
-- This copy of the newest readings is ordered by day.

-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS internal_recent_readings (
    item_id        UInt64 CODEC(ZSTD),
    observed_at    DateTime64(3, 'UTC') CODEC(T64, ZSTD),
    imported       Bool CODEC(ZSTD),
    price          Int64 CODEC(GCD, ZSTD),
    currency       LowCardinality(String) CODEC(ZSTD),
    stock          UInt8 CODEC(ZSTD),
    is_change      Bool CODEC(ZSTD),
    previous_price Int64 CODEC(GCD, ZSTD),
    version        UInt64 CODEC(T64, ZSTD)
) ENGINE = ReplacingMergeTree(version)
PARTITION BY toDate(observed_at)
ORDER BY (item_id, observed_at, imported, price)
TTL toDate(observed_at) + INTERVAL 10 DAY
SETTINGS ttl_only_drop_parts = 1
COMMENT 'Internal. The readings of the last days, for the biggest drops. Query price_changes instead.';

CREATE MATERIALIZED VIEW IF NOT EXISTS internal_copy_recent_readings TO internal_recent_readings AS (
    SELECT item_id, observed_at, imported, price, currency, stock, is_change, previous_price, version
    FROM internal_readings
    WHERE observed_at BETWEEN now() - INTERVAL 9 DAY AND now() + INTERVAL 2 DAY
) COMMENT 'Internal. Fills internal_recent_readings.';

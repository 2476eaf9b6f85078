-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS internal_checks (
    store       LowCardinality(String),
    item_id     UInt64 CODEC(ZSTD),
    observed_at DateTime64(3, 'UTC') CODEC(Delta, ZSTD),
    status      LowCardinality(String),
    http_status UInt16 CODEC(ZSTD),
    source      LowCardinality(String),
    changed     Bool CODEC(ZSTD)
) ENGINE = ReplacingMergeTree(changed)
PARTITION BY toMonday(observed_at)
ORDER BY (store, item_id, observed_at)
SETTINGS ttl_only_drop_parts = 1
COMMENT 'Internal. Query checks instead.';

CREATE VIEW IF NOT EXISTS checks AS (
    SELECT
        c.store AS store,
        i.sku AS sku,
        i.title AS title,
        c.observed_at AS observed_at,
        c.status AS status,
        nullIf(c.http_status, 0) AS http_status,
        c.changed AS changed,
        i.url AS url,
        c.item_id AS item_id,
        c.source AS source
    FROM internal_checks AS c FINAL
    LEFT JOIN internal_items AS i FINAL ON i.item_id = c.item_id
) COMMENT 'A row for each recent check, failed ones included.';

-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS internal_store_events (
    store       LowCardinality(String),
    occurred_at DateTime64(3, 'UTC'),
    action      LowCardinality(String),
    reason      LowCardinality(String),
    decided_by  LowCardinality(String),
    evidence    String,
    suspects    Nested(
        item_id           UInt64,
        sku               String,
        title             String,
        accepted_price    Int64,
        accepted_currency String,
        read_price        Int64,
        read_currency     String
    )
) ENGINE = ReplacingMergeTree
ORDER BY (store, occurred_at, action, reason)
COMMENT 'Internal. Query store_events instead.';

CREATE VIEW IF NOT EXISTS store_events AS (
    SELECT
        store,
        occurred_at,
        action,
        reason,
        decided_by,
        evidence,
        CAST(
            arrayZip(
                e.suspects.item_id,
                e.suspects.sku,
                e.suspects.title,
                arrayMap(p -> nullIf(reinterpret(p, 'Decimal(18, 4)'), 0), e.suspects.accepted_price),
                e.suspects.accepted_currency,
                arrayMap(p -> nullIf(reinterpret(p, 'Decimal(18, 4)'), 0), e.suspects.read_price),
                e.suspects.read_currency
            ) AS Array(Tuple(
                item_id UInt64, sku String, title String,
                accepted_price Nullable(Decimal(18, 4)), accepted_currency String,
                read_price Nullable(Decimal(18, 4)), read_currency String
            ))
        ) AS suspects
    FROM internal_store_events AS e FINAL
) COMMENT 'A row for each pause of a store, each daily reminder of it, and its end.';

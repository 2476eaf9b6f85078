-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS internal_stage_lag (
    stage      LowCardinality(String),
    sampled_at DateTime('UTC') CODEC(Delta, ZSTD),
    records    UInt64 CODEC(T64, ZSTD)
) ENGINE = ReplacingMergeTree(records)
PARTITION BY toMonday(sampled_at)
ORDER BY (stage, sampled_at)
SETTINGS ttl_only_drop_parts = 1
COMMENT 'Internal. Query stage_lag instead.';

CREATE VIEW IF NOT EXISTS stage_lag AS (
    SELECT stage, sampled_at, records FROM internal_stage_lag FINAL
) COMMENT 'A row for each stage every 15 seconds, with the records that it had yet to finish.';

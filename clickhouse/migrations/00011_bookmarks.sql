-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS internal_broken_parts (
    part String
) ENGINE = ReplacingMergeTree
ORDER BY part
COMMENT 'Internal. The detached parts for which history has been written again.';

CREATE TABLE IF NOT EXISTS internal_bookmarks (
    stage        String,
    partition_id Int32,
    log_id       String,
    next_offset  Int64,
    newest_ms    Int64
) ENGINE = ReplacingMergeTree
ORDER BY (stage, partition_id)
SETTINGS old_parts_lifetime = 30
COMMENT 'Internal. How far each topic has been written; the last row inserted holds. Emptying it replays the topics.';

-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS internal_notifications (
    user_id         UInt64 CODEC(ZSTD),
    notification_id UInt64,
    watch_id        UInt64 CODEC(ZSTD),
    kind            LowCardinality(String),
    item_id         UInt64 CODEC(ZSTD),
    store           LowCardinality(String),
    sku             String CODEC(ZSTD),
    title           String CODEC(ZSTD),
    url             String CODEC(ZSTD),
    route           LowCardinality(String),
    cabin           LowCardinality(String),
    passengers      UInt8 CODEC(ZSTD),
    dates           Array(Date) CODEC(ZSTD),
    carrier         LowCardinality(String),
    fare_class      LowCardinality(String),
    price           Int64 CODEC(GCD, ZSTD),
    currency        LowCardinality(String),
    stock           UInt8 CODEC(ZSTD),
    seller          String CODEC(ZSTD),
    previous_price  Int64 CODEC(GCD, ZSTD),
    target_price    Int64 CODEC(GCD, ZSTD),
    target_currency LowCardinality(String),
    rule            LowCardinality(String),
    detail          String CODEC(ZSTD),
    observed_at     DateTime64(3, 'UTC') CODEC(ZSTD),
    decided_at      DateTime64(3, 'UTC') CODEC(ZSTD),
    status          LowCardinality(String),
    reason          LowCardinality(String),
    updated_at      DateTime64(3, 'UTC') CODEC(ZSTD),
    version         UInt64 COMMENT 'The disposition, then the time.' CODEC(ZSTD)
) ENGINE = ReplacingMergeTree(version)
ORDER BY (user_id, notification_id)
SETTINGS index_granularity = 2048
COMMENT 'Internal. Query notifications instead.';

CREATE TABLE IF NOT EXISTS internal_attempts (
    user_id      UInt64 CODEC(ZSTD),
    message_id   UInt64,
    channel_id   UInt64 CODEC(ZSTD),
    attempt      Int32 CODEC(ZSTD),
    channel      LowCardinality(String),
    result       LowCardinality(String),
    cause        String CODEC(ZSTD),
    attempted_at DateTime64(3, 'UTC') CODEC(ZSTD)
) ENGINE = ReplacingMergeTree(attempted_at)
ORDER BY (user_id, message_id, channel_id, attempt)
COMMENT 'Internal. Query delivery_attempts instead.';

CREATE VIEW IF NOT EXISTS notifications AS (
    SELECT
        decided_at,
        user_id,
        nullIf(n.watch_id, 0) AS watch_id,
        kind,
        rule,
        status,
        reason,
        detail,
        store,
        sku,
        title,
        nullIf(reinterpret(n.price, 'Decimal(18, 4)'), 0) AS price,
        currency,
        nullIf(reinterpret(n.previous_price, 'Decimal(18, 4)'), 0) AS previous_price,
        nullIf(reinterpret(n.target_price, 'Decimal(18, 4)'), 0) AS target_price,
        seller,
        nullIf(n.observed_at, toDateTime64(0, 3, 'UTC')) AS observed_at,
        updated_at,
        if(status = 'sent' AND n.observed_at > 0, dateDiff('millisecond', n.observed_at, updated_at) / 1000, NULL) AS delay_seconds,
        url,
        nullIf(n.item_id, 0) AS item_id,
        notification_id,
        route,
        dates,
        cabin,
        carrier
    FROM internal_notifications AS n FINAL
) COMMENT 'A row for each decision about telling a user, with where it stands and why.';

CREATE VIEW IF NOT EXISTS delivery_attempts AS (
    SELECT attempted_at, user_id, channel, attempt, result, cause, channel_id, message_id
    FROM internal_attempts FINAL
) COMMENT 'A row for each try at sending a message.';

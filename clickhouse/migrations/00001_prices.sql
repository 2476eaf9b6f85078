-- Tables named internal_* belong to pricetide and may change. Their amounts are
-- ten-thousandths of the major unit, with zero for none; stock and source are the
-- numbers of the events' enums. Of rows with one key, the highest version holds.

-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS internal_logs (
    log_id String,
    epoch  UInt16
) ENGINE = ReplacingMergeTree
ORDER BY (log_id, epoch)
COMMENT 'Internal. Numbers the incarnations of topics, so that row versions keep growing on a new broker.';

CREATE TABLE IF NOT EXISTS internal_readings (
    item_id        UInt64 CODEC(ZSTD),
    observed_at    DateTime64(3, 'UTC') CODEC(GCD, Delta, ZSTD),
    imported       Bool CODEC(ZSTD),
    price          Int64 CODEC(GCD, ZSTD),
    currency       LowCardinality(String) CODEC(ZSTD),
    stock          UInt8 CODEC(ZSTD),
    seller         String CODEC(ZSTD),
    list_price     Int64 CODEC(GCD, ZSTD),
    coupon_price   Int64 CODEC(GCD, ZSTD),
    source         UInt8 CODEC(ZSTD),
    retracted      Bool CODEC(ZSTD),
    is_change      Bool CODEC(ZSTD),
    previous_price Int64 CODEC(GCD, ZSTD),
    carrier        String CODEC(ZSTD),
    fare_class     String CODEC(ZSTD),
    provider       String CODEC(ZSTD),
    options        String CODEC(ZSTD),
    median_price   Int64 CODEC(GCD, ZSTD),
    seats_left     Int32 CODEC(ZSTD),
    stale          Bool CODEC(ZSTD),
    version        UInt64 CODEC(ZSTD)
) ENGINE = ReplacingMergeTree(version)
PARTITION BY toYYYYMM(observed_at)
ORDER BY (item_id, observed_at, imported, price)
SETTINGS index_granularity = 4096
COMMENT 'Internal. Changes, repeats and retracted readings. Query price_changes instead.';

-- By year, so that a two-year chart opens three partitions and not twenty-five.
CREATE TABLE IF NOT EXISTS internal_days (
    item_id  UInt64 CODEC(ZSTD),
    day      Date CODEC(Delta, ZSTD),
    currency LowCardinality(String) CODEC(ZSTD),
    open     Int64 CODEC(GCD, ZSTD),
    low      Int64 CODEC(GCD, ZSTD),
    high     Int64 CODEC(GCD, ZSTD),
    close    Int64 CODEC(GCD, ZSTD),
    version  UInt64 CODEC(Delta, ZSTD)
) ENGINE = ReplacingMergeTree(version)
PARTITION BY toYear(day)
ORDER BY (item_id, day)
SETTINGS index_granularity = 2048
COMMENT 'Internal. A day without prices was removed. Query daily_prices instead.';

CREATE TABLE IF NOT EXISTS internal_items (
    item_id        UInt64,
    store          LowCardinality(String),
    sku            String,
    title          String,
    url            String,
    gtin           String,
    image_url      String,
    selector       String,
    route_id       UInt64 COMMENT 'Zero for a product.',
    labelled_at_ms Int64,
    price          Int64,
    currency       LowCardinality(String),
    stock          UInt8,
    seller         String,
    list_price     Int64,
    coupon_price   Int64,
    carrier        String CODEC(ZSTD),
    fare_class     String CODEC(ZSTD),
    provider       String CODEC(ZSTD),
    options        String CODEC(ZSTD),
    median_price   Int64 CODEC(GCD, ZSTD),
    seats_left     Int32 CODEC(ZSTD),
    stale          Bool CODEC(ZSTD),
    changed_at_ms  Int64,
    seen_at_ms     Int64,
    folded_to_ms   Int64,
    imported_to_ms Int64,
    day_currency   LowCardinality(String),
    day_open       Int64,
    day_low        Int64,
    day_high       Int64,
    day_close      Int64,
    size           Int64,
    version        UInt64
) ENGINE = ReplacingMergeTree(version)
ORDER BY item_id
SETTINGS index_granularity = 1024
COMMENT 'Internal. Labels, and where each history ends. Query current_prices instead.';

CREATE TABLE IF NOT EXISTS internal_verdicts (
    item_id        UInt64 CODEC(ZSTD),
    observed_at    DateTime64(3, 'UTC') CODEC(Delta, ZSTD),
    verdict        LowCardinality(String),
    price          Int64 CODEC(GCD, ZSTD),
    reason         LowCardinality(String),
    currency       LowCardinality(String),
    previous_price Int64 CODEC(GCD, ZSTD),
    stock          UInt8 CODEC(ZSTD),
    seller         String CODEC(ZSTD),
    source         LowCardinality(String),
    decided_at     DateTime64(3, 'UTC') CODEC(Delta, ZSTD)
) ENGINE = ReplacingMergeTree(decided_at)
PARTITION BY toYYYYMM(observed_at)
ORDER BY (item_id, observed_at, verdict, reason, price)
COMMENT 'Internal. Query verdicts instead.';

CREATE VIEW IF NOT EXISTS price_changes AS (
    SELECT
        i.store AS store,
        i.sku AS sku,
        i.title AS title,
        r.observed_at AS observed_at,
        reinterpret(r.price, 'Decimal(18, 4)') AS price,
        r.currency AS currency,
        nullIf(reinterpret(r.previous_price, 'Decimal(18, 4)'), 0) AS previous_price,
        if(r.stock = 0, NULL, toBool(r.stock = 1)) AS in_stock,
        r.seller AS seller,
        nullIf(reinterpret(r.list_price, 'Decimal(18, 4)'), 0) AS list_price,
        nullIf(reinterpret(r.coupon_price, 'Decimal(18, 4)'), 0) AS coupon_price,
        i.url AS url,
        r.item_id AS item_id,
        transform(r.source, [1, 2, 3, 4], ['page', 'push', 'import', 'feed'], '') AS source
    FROM internal_readings AS r FINAL
    JOIN internal_items AS i FINAL ON i.item_id = r.item_id
    WHERE r.is_change AND i.selector = '' AND i.route_id = 0
) COMMENT 'A row for each accepted change of price, currency, stock or seller, first sightings included.';

CREATE VIEW IF NOT EXISTS daily_prices AS (
    SELECT
        i.store AS store,
        i.sku AS sku,
        i.title AS title,
        d.day AS day,
        reinterpret(d.open, 'Decimal(18, 4)') AS open,
        reinterpret(d.low, 'Decimal(18, 4)') AS low,
        reinterpret(d.high, 'Decimal(18, 4)') AS high,
        reinterpret(d.close, 'Decimal(18, 4)') AS close,
        d.currency AS currency,
        i.url AS url,
        d.item_id AS item_id
    FROM internal_days AS d FINAL
    JOIN internal_items AS i FINAL ON i.item_id = d.item_id
    WHERE d.close > 0 AND i.selector = '' AND i.route_id = 0
) COMMENT 'A row for each item and UTC day with a known price that could be paid, quiet days included.';

CREATE VIEW IF NOT EXISTS current_prices AS (
    SELECT
        store,
        sku,
        title,
        reinterpret(i.price, 'Decimal(18, 4)') AS price,
        currency,
        if(stock = 0, NULL, toBool(stock = 1)) AS in_stock,
        seller,
        nullIf(reinterpret(i.list_price, 'Decimal(18, 4)'), 0) AS list_price,
        nullIf(reinterpret(i.coupon_price, 'Decimal(18, 4)'), 0) AS coupon_price,
        fromUnixTimestamp64Milli(changed_at_ms, 'UTC') AS changed_at,
        fromUnixTimestamp64Milli(seen_at_ms, 'UTC') AS seen_at,
        url,
        gtin,
        image_url,
        item_id
    FROM internal_items AS i FINAL
    WHERE i.price > 0 AND i.selector = '' AND i.route_id = 0
) COMMENT 'A row for each item, with its newest accepted offer.';

CREATE VIEW IF NOT EXISTS verdicts AS (
    SELECT
        i.store AS store,
        i.sku AS sku,
        i.title AS title,
        v.observed_at AS observed_at,
        v.verdict AS verdict,
        v.reason AS reason,
        reinterpret(v.price, 'Decimal(18, 4)') AS price,
        v.currency AS currency,
        nullIf(reinterpret(v.previous_price, 'Decimal(18, 4)'), 0) AS previous_price,
        if(v.stock = 0, NULL, toBool(v.stock = 1)) AS in_stock,
        v.seller AS seller,
        v.decided_at AS decided_at,
        i.url AS url,
        v.item_id AS item_id,
        v.source AS source,
        i.selector AS selector,
        nullIf(i.route_id, 0) AS route_id
    FROM internal_verdicts AS v FINAL
    JOIN internal_items AS i FINAL ON i.item_id = v.item_id
) COMMENT 'A row for each decision on a live reading, with its reason. Held prices and glitches are here.';

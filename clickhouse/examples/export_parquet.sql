SELECT store, sku, title, day, open, low, high, close, currency
FROM daily_prices
ORDER BY store, sku, day
FORMAT Parquet

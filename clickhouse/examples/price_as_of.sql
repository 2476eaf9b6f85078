SELECT store, title, past.price AS price_then, latest.price AS price_now, currency
FROM prices_at(time = now() - INTERVAL 3 DAY) AS past
JOIN current_prices AS latest USING (item_id, store, title, currency)
ORDER BY store, title
